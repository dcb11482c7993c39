package backup

import (
	"archive/tar"
	"bufio"
	"cmp"
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/klauspost/compress/gzip"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/openclaw-go/openclaw/adapters/host"
)

// writer streams an archive. It keeps only the manifest in memory.
type writer struct {
	env      host.Environment
	buffer   *bufio.Writer
	zip      *gzip.Writer
	tar      *tar.Writer
	meter    *meter
	manifest Manifest
	written  map[string]bool
	volatile int
}

func newWriter(ctx context.Context, to io.Writer, env host.Environment, progress func(done, total int64)) *writer {
	w := &writer{env: env, buffer: bufio.NewWriterSize(to, 64<<10), meter: &meter{ctx: ctx, progress: progress}, written: map[string]bool{}}
	w.zip, _ = gzip.NewWriterLevel(w.buffer, gzip.BestSpeed) // the level is valid
	w.tar = tar.NewWriter(w.zip)
	return w
}

// meter counts the bytes that are written to it, and fails once its context has ended.
type meter struct {
	ctx         context.Context
	progress    func(done, total int64)
	done, total int64
}

func (m *meter) Write(data []byte) (int, error) {
	const step = 1 << 20
	before := m.done
	if m.done += int64(len(data)); m.done/step != before/step {
		m.progress(min(m.done, m.total), m.total)
	}
	return len(data), m.ctx.Err()
}

// addAsset follows a symlink that is the asset itself, and none inside it.
func (w *writer) addAsset(asset Asset) error {
	top, err := filepath.EvalSymlinks(asset.SourcePath)
	if err != nil {
		return err
	}
	// A workspace may hold the state folder, whose live files must not be copied as they lie.
	live := []string{resolved(w.env.LogDir()), resolved(w.env.StagingDir()), resolved(filepath.Join(w.env.Paths.StateDir, "run"))}
	return filepath.WalkDir(top, func(source string, found fs.DirEntry, err error) error {
		if err == nil && found.IsDir() && source != top && (slices.Contains(live, source) || strings.HasPrefix(found.Name(), host.ReplacedPrefix)) {
			return fs.SkipDir
		}
		if err == nil {
			rest, _ := under(top, source)
			name, _ := under(w.manifest.ArchiveRoot, filepath.Join(asset.ArchivePath, rest))
			err = w.add(name, source, found, asset.Kind == Credentials || asset.Kind == Sessions)
		}
		if errors.Is(err, fs.ErrNotExist) && asset.Kind != Log {
			w.volatile++
			return w.meter.ctx.Err()
		}
		return cmp.Or(err, w.meter.ctx.Err())
	})
}

func (w *writer) add(name, source string, found fs.DirEntry, liveDatabases bool) error {
	if w.written[name] {
		return nil
	}
	w.written[name] = true
	info, err := found.Info()
	if err != nil {
		return err
	}
	entry := Entry{Name: Name(name), Mode: info.Mode().Perm()}
	header := &tar.Header{Name: path.Join(w.manifest.ArchiveRoot, name), Mode: int64(entry.Mode), ModTime: info.ModTime()}
	isSidecar := func(suffix string) bool {
		base, cut := strings.CutSuffix(source, suffix)
		return cut && isDatabase(base)
	}
	switch {
	case info.IsDir():
		header.Typeflag, header.Name = tar.TypeDir, header.Name+"/"
		err = w.tar.WriteHeader(header)
	case info.Mode()&fs.ModeSymlink != 0 && w.leadsToAsset(header.Name):
		w.written[name] = false
		return nil
	case info.Mode()&fs.ModeSymlink != 0:
		if header.Linkname, err = os.Readlink(source); err == nil {
			header.Typeflag, entry.Link = tar.TypeSymlink, Name(header.Linkname)
			err = w.tar.WriteHeader(header)
		}
	case !info.Mode().IsRegular() || liveDatabases && slices.ContainsFunc(sidecars, isSidecar):
		w.volatile++
		return nil
	case liveDatabases && isDatabase(source):
		if source, err = w.copyDatabase(source); err == nil {
			entry.SHA256, err = w.addFile(header, source)
		}
	default:
		entry.SHA256, err = w.addFile(header, source)
	}
	if err == nil {
		w.manifest.Entries = append(w.manifest.Entries, entry)
	}
	return err
}

// leadsToAsset reports whether a symlink is on the way to another asset, which the archive then holds in its stead.
func (w *writer) leadsToAsset(link string) bool {
	return slices.ContainsFunc(w.manifest.Assets, func(a Asset) bool { return isUnder(link, a.ArchivePath) })
}

func (w *writer) addFile(header *tar.Header, source string) (sum string, err error) {
	file, err := os.Open(source)
	if err != nil {
		return "", err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return "", err
	}
	header.Typeflag, header.Size = tar.TypeReg, info.Size()
	if err := w.tar.WriteHeader(header); err != nil {
		return "", err
	}
	hash := sha256.New()
	if _, err = io.CopyN(io.MultiWriter(w.tar, hash, w.meter), file, header.Size); errors.Is(err, io.EOF) {
		err = fmt.Errorf("%s got shorter while it was being read: try again", source)
	}
	return hex.EncodeToString(hash.Sum(nil)), err
}

// copyDatabase has SQLite make a consistent copy. A file that is no database is its own copy.
func (w *writer) copyDatabase(source string) (string, error) {
	db, err := sql.Open("sqlite", (&url.URL{Scheme: "file", Path: source, RawQuery: "mode=ro&_pragma=busy_timeout(10000)"}).String())
	if err != nil {
		return "", err
	}
	defer db.Close()
	copied := filepath.Join(w.env.StagingDir(), fmt.Sprint("database-", len(w.written)))
	_, err = db.ExecContext(w.meter.ctx, "VACUUM INTO ?", copied)
	if failure, is := errors.AsType[*sqlite.Error](err); is && failure.Code() == sqlite3.SQLITE_NOTADB {
		return source, nil
	} else if err != nil {
		return "", fmt.Errorf("copy the database %s: %w", source, err)
	}
	return copied, nil
}

func (w *writer) close() error {
	text, err := json.Marshal(w.manifest)
	if err != nil {
		return err
	}
	if len(text) > largestManifest {
		return fmt.Errorf("%d files are too many for one archive: try --no-include-workspace", len(w.manifest.Entries))
	}
	header := &tar.Header{Name: path.Join(w.manifest.ArchiveRoot, manifestName), Mode: 0o600, Size: int64(len(text)), ModTime: time.Now()}
	if err := w.tar.WriteHeader(header); err != nil {
		return err
	}
	_, err = w.tar.Write(text)
	return cmp.Or(err, w.tar.Close(), w.zip.Close(), w.buffer.Flush())
}
