package configfile

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"unicode/utf8"

	"github.com/tailscale/hujson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/openclaw-go/openclaw/adapters/configfile/json5"
)

// A file is one of the JSON5 files that make up the config.
type file struct {
	path   string
	text   []byte
	syntax hujson.Value
}

// A stamp tells whether a file has changed. It is zero for one that does not exist.
type stamp [sha256.Size]byte

func stampOf(data []byte, err error) stamp {
	if errors.Is(err, fs.ErrNotExist) {
		return stamp{}
	} else if err != nil {
		data = []byte(err.Error())
	}
	return sha256.Sum256(data)
}

// readFile reads a regular file of bounded size. A pipe or a device could block for ever.
func readFile(path string) ([]byte, error) {
	limit := json5.MaxSize
	if filepath.Base(path) == dotenv {
		limit = maxDotenvSize
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("not a regular file")
	}
	f, err := os.Open(path)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, failure.Err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, int64(limit)+1))
	if len(data) > limit {
		return nil, fmt.Errorf("larger than %d MiB", limit>>20)
	}
	return data, err
}

// readText reads a file as UTF-8, and notes that the config depends on it.
func (l *loader) readText(path string) ([]byte, error) {
	if draft, edited := l.drafts[path]; edited {
		return draft, nil
	}
	data, err := readFile(path)
	l.stamps[path] = stampOf(data, err)
	if err != nil {
		return nil, err
	}
	if len(data) == 0 || data[0] < utf8.RuneSelf { // no byte order mark
		return data, nil
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return text, err
}

// parseFile's error is an Invalid if the file could be read.
func (l *loader) parseFile(path string) (*file, error) {
	text, err := l.readText(path)
	if err != nil {
		return nil, err
	}
	return parse(path, text, &l.values)
}

func parse(path string, text []byte, values *json5.Tally) (*file, error) {
	f := &file{path: path, text: text}
	var err error
	f.syntax, err = values.Parse(text)
	if failure, ok := errors.AsType[*json5.SyntaxError](err); ok {
		var list issues
		list.addAt(place{f, failure.Offset}, "", "%s", failure.Message)
		return nil, Invalid(list)
	}
	return f, nil
}

func (f *file) tree() *node { return f.node(&f.syntax, slot{}) }

func (f *file) node(syntax *hujson.Value, in slot) *node {
	n := &node{origin: origin{file: f, syntax: syntax, slot: in}}
	switch value := syntax.Value.(type) {
	case hujson.Literal:
		n.kind, n.text = json5.Scalar(value)
	case *hujson.Array:
		n.kind, n.members = json5.Array, make([]member, len(value.Elements))
		for i := range value.Elements {
			n.members[i].node = f.node(&value.Elements[i], slot{f, syntax, i})
		}
	case *hujson.Object:
		n.kind, n.members = json5.Object, make([]member, len(value.Members))
		for i := range value.Members {
			n.members[i] = member{json5.Key(&value.Members[i]), f.node(&value.Members[i].Value, slot{f, syntax, i})}
		}
	}
	return n
}
