// Package workspace reads and writes the files of an agent's workspace, and no others.
package workspace

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/google/renameio/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	longestPath = 4096
	mostLinks   = 8
)

// ErrOutside is the cause when Locate refuses a path that leads out.
var ErrOutside = errors.New("it is outside the workspace")

// File is a path in a workspace. Its errors name it as the model wrote it.
type File struct {
	dir     string
	name    string // within dir
	written string
}

// Locate takes a path that is relative to the workspace dir, or absolute and inside it.
func Locate(dir, path string) (File, error) {
	switch {
	case strings.TrimSpace(path) == "":
		return File{}, errors.New("path is required")
	case len(path) > longestPath:
		return File{}, fmt.Errorf("path is too long: the limit is %d bytes", longestPath)
	}
	f := File{dir: dir, written: path}
	if rest, inHome := strings.CutPrefix(path, "~/"); inHome {
		home, err := os.UserHomeDir()
		if err != nil {
			return File{}, f.explain(ErrOutside)
		}
		path = filepath.Join(home, rest)
	}
	if f.name = within(dir, path); !filepath.IsLocal(f.name) {
		return File{}, f.explain(ErrOutside)
	}
	return f, nil
}

// within makes a path relative to dir, under either name that dir has if it is a link.
func within(dir, path string) string {
	if !filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	name, _ := filepath.Rel(dir, path)
	if target, err := filepath.EvalSymlinks(dir); err == nil && !filepath.IsLocal(name) {
		name, _ = filepath.Rel(target, path)
	}
	return name
}

// Name is the path within the workspace.
func (f File) Name() string { return f.name }

// Open opens a regular file or a folder for reading.
func (f File) Open() (*os.File, fs.FileInfo, error) {
	root, err := os.OpenRoot(f.dir)
	if err != nil {
		return nil, nil, f.explain(err)
	}
	defer root.Close()
	// Look first, as opening a device can act on it. O_NONBLOCK is for a FIFO that comes in between.
	info, err := root.Stat(f.name)
	if err == nil && !info.IsDir() {
		err = regular(info)
	}
	if err != nil {
		return nil, nil, f.explain(err)
	}
	file, err := root.OpenFile(f.name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	return file, info, f.explain(err)
}

// ReadAll reads a regular file of at most limitMB.
func (f File) ReadAll(limitMB int64) ([]byte, error) {
	file, info, err := f.Open()
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if err := regular(info); err != nil {
		return nil, f.explain(err)
	}
	if info.Size() > limitMB<<20 {
		return nil, f.explain(fmt.Errorf("it is larger than %d MB", limitMB))
	}
	data := make([]byte, info.Size())
	_, err = io.ReadFull(file, data)
	return data, f.explain(err)
}

// ReadText is ReadAll for a text, whatever its byte order mark and line endings.
func (f File) ReadText(limitMB int64) (string, error) {
	data, err := f.ReadAll(limitMB)
	if err != nil {
		return "", err
	}
	data, _, err = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data)), f.explain(err)
}

// Write replaces the file in one step and keeps its permissions. It makes any missing folders, the workspace too.
func (f File) Write(data []byte) error {
	if err := os.MkdirAll(f.dir, 0o700); err != nil {
		return f.explain(err)
	}
	root, err := os.OpenRoot(f.dir)
	if err != nil {
		return f.explain(err)
	}
	defer root.Close()
	if info, err := root.Stat(f.name); err == nil {
		if err := writable(info); err != nil {
			return f.explain(err)
		}
	} else if !errors.Is(err, fs.ErrNotExist) {
		return f.explain(err)
	}
	if err := root.MkdirAll(filepath.Dir(f.name), 0o700); err != nil {
		return f.explain(err)
	}
	return f.explain(renameio.WriteFile(linkTarget(root, f.name), data, 0o600, renameio.WithRoot(root)))
}

// linkTarget follows a link, since renaming over it would replace the link and leave its file as it was.
func linkTarget(root *os.Root, name string) string {
	for range mostLinks {
		target, err := root.Readlink(name)
		if err != nil {
			break
		}
		folder, _ := filepath.Split(name)
		name = folder + target // not cleaned: the folder may be a link too
	}
	return name
}

func regular(info fs.FileInfo) error {
	switch {
	case info.IsDir():
		return errors.New("it is a folder")
	case !info.Mode().IsRegular():
		return errors.New("it is not a regular file")
	default:
		return nil
	}
}

// writable checks what a rename would not.
func writable(info fs.FileInfo) error {
	if info.Mode().Perm()&0o200 == 0 {
		return errors.New("it is read-only")
	}
	return regular(info)
}

func (f File) explain(err error) error {
	if err == nil {
		return nil
	}
	if located, ok := errors.AsType[*fs.PathError](err); ok {
		err = located.Err
	}
	return fmt.Errorf("%.300q: %w", f.written, err)
}
