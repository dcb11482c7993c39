package eventlog

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"

	"github.com/oklog/ulid/v2"
)

// Seq numbers the records of a log from 1, without gaps.
type Seq uint64

// Stream is an opaque name for records that are read together.
type Stream [16]byte

// Hash is the SHA-256 of a header, a body or a blob.
type Hash [sha256.Size]byte

func (h Hash) String() string { return hex.EncodeToString(h[:]) }

// ParseHash reads what Hash.String wrote.
func ParseHash(s string) (Hash, error) {
	b, err := hex.DecodeString(s)
	if err != nil || len(b) != sha256.Size {
		return Hash{}, fmt.Errorf("%.80q is not a hash: want 64 hex digits", s)
	}
	return Hash(b), nil
}

// Entry is what a writer appends.
type Entry struct {
	ID      ulid.ULID
	Kind    string
	Version uint8
	Stream  Stream
	Cause   Seq
	Blobs   []Hash // Scrub keeps the blobs named here, and no others
	Body    []byte
}

// Record is an entry in its place. An erased one has no Blobs and no Body. Readers may share those, so none may change them.
type Record struct {
	Seq Seq
	Entry
	Erased bool
}

// header is the chained part of a record. A decoded kind points into the stored bytes.
type header struct {
	prev, body Hash
	id         ulid.ULID
	stream     Stream
	version    uint8
	seq, cause Seq
	kind       []byte
}

const (
	headerFixedSize = 32 + 32 + 16 + 16 + 1
	// The salt keeps a short erased body from being guessed from its hash.
	saltSize = 16
	// erasedBody replaces a body. It is shorter than a salt, so no real body equals it.
	erasedBody = "erased"
)

var (
	errBadHeader = errors.New("its header is malformed")
	errBadBody   = errors.New("its body is malformed")
)

func (h *header) appendTo(b []byte) []byte {
	b = append(b, h.prev[:]...)
	b = append(b, h.body[:]...)
	b = append(b, h.id[:]...)
	b = append(b, h.stream[:]...)
	b = append(b, h.version)
	b = binary.AppendUvarint(b, uint64(h.seq))
	b = binary.AppendUvarint(b, uint64(h.cause))
	return append(b, h.kind...)
}

func (h *header) decode(b []byte) error {
	if len(b) < headerFixedSize {
		return errBadHeader
	}
	h.prev, h.body, h.id, h.stream, h.version = Hash(b), Hash(b[32:]), ulid.ULID(b[64:]), Stream(b[80:]), b[96]
	seq, b, seqOK := cutUvarint(b[headerFixedSize:])
	cause, b, causeOK := cutUvarint(b)
	if !seqOK || !causeOK {
		return errBadHeader
	}
	h.seq, h.cause, h.kind = Seq(seq), Seq(cause), b
	return nil
}

func appendBody(b []byte, blobs []Hash, payload []byte) []byte {
	var salt [saltSize]byte
	rand.Read(salt[:])
	b = append(b, salt[:]...)
	b = binary.AppendUvarint(b, uint64(len(blobs)))
	for _, blob := range blobs {
		b = append(b, blob[:]...)
	}
	return append(b, payload...)
}

// decodeBody returns a payload that points into b.
func decodeBody(b []byte) (blobs []Hash, payload []byte, err error) {
	if len(b) < saltSize {
		return nil, nil, errBadBody
	}
	count, b, ok := cutUvarint(b[saltSize:])
	if !ok || count > uint64(len(b)/sha256.Size) {
		return nil, nil, errBadBody
	}
	for range count {
		blobs, b = append(blobs, Hash(b)), b[sha256.Size:]
	}
	return blobs, b, nil
}

func cutUvarint(b []byte) (v uint64, rest []byte, ok bool) {
	v, n := binary.Uvarint(b)
	if n <= 0 {
		return 0, nil, false
	}
	return v, b[n:], true
}

// head is the end of the chain: the last record and the hash of its header.
type head struct {
	seq  Seq
	hash Hash
}

func (h head) appendTo(b []byte) []byte { return append(appendSeq(b, h.seq), h.hash[:]...) }

func decodeHead(b []byte) (head, error) {
	if len(b) != seqSize+sha256.Size {
		return head{}, errors.New("the head of the chain is malformed")
	}
	return head{Seq(binary.BigEndian.Uint64(b)), Hash(b[seqSize:])}, nil
}
