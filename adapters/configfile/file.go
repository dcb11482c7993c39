package configfile

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/openclaw-go/openclaw/adapters/configfile/json5"
)

// A file is one of the JSON5 files that make up the config.
type file struct {
	path   string
	text   string
	syntax *json5.Value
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
	var data bytes.Buffer
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("not a regular file")
	} else if err == nil {
		data.Grow(int(min(info.Size(), int64(limit))) + 1 + bytes.MinRead)
	}
	f, err := os.Open(path)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, failure.Err
	}
	defer f.Close()
	if _, err = data.ReadFrom(io.LimitReader(f, int64(limit)+1)); data.Len() > limit {
		return nil, fmt.Errorf("larger than %d MiB", limit>>20)
	}
	return data.Bytes(), err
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
	return parse(path, string(text))
}

func parse(path, text string) (*file, error) {
	f := &file{path: path, text: text}
	var err error
	f.syntax, err = json5.Parse(text)
	if failure, ok := errors.AsType[*json5.SyntaxError](err); ok {
		var list issues
		list.addAt(place{f, failure.Offset}, "", "%s", failure.Message)
		return nil, Invalid(list)
	}
	return f, nil
}

func (f *file) tree() *node { return f.node(new(node), f.syntax, slot{}) }

// node fills in n. Siblings are allocated together.
func (f *file) node(n *node, syntax *json5.Value, in slot) *node {
	n.kind, n.text, n.origin = syntax.Kind, syntax.Text, origin{file: f, syntax: syntax, slot: in}
	n.members = make([]member, len(syntax.Items))
	children := make([]node, len(syntax.Items))
	for i := range syntax.Items {
		n.members[i] = member{syntax.Items[i].Key, f.node(&children[i], &syntax.Items[i], slot{f, syntax, i})}
	}
	return n
}
