package backup

import (
	"archive/tar"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/openclaw-go/openclaw/eventlog"
)

// largestManifest has room for about a million files.
const largestManifest = 256 << 20

// Verified describes an archive that is sound.
type Verified struct {
	OK             bool    `json:"ok"`
	ArchivePath    string  `json:"archivePath"`
	ArchiveRoot    string  `json:"archiveRoot"`
	CreatedAt      string  `json:"createdAt"`
	RuntimeVersion string  `json:"runtimeVersion"`
	Assets         []Asset `json:"assets"`
	EntryCount     int     `json:"entryCount"`
	Events         uint64  `json:"events"`
	Head           string  `json:"head,omitzero"`

	manifest *Manifest
}

// Verify checks every entry against the manifest, and the log's chain in a temporary folder.
func Verify(ctx context.Context, archive string, progress func(done, total int64)) (v Verified, err error) {
	scratch, err := os.MkdirTemp("", "openclaw-verify-")
	if err != nil {
		return v, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	return check(ctx, archive, scratch, false, progress)
}

// check unpacks the log into dir, and with all the other regular files too. It makes no symlink, so nothing can lead out of dir.
func check(ctx context.Context, archive, dir string, all bool, progress func(done, total int64)) (Verified, error) {
	file, err := os.Open(archive)
	if err != nil {
		return Verified{}, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return Verified{}, err
	}
	r := reader{dir: dir, all: all, found: map[string]Entry{}}
	err = r.read(io.TeeReader(file, &meter{ctx: ctx, progress: progress, total: info.Size()}))
	if err == nil {
		err = r.compare()
	}
	var report eventlog.Report
	if err == nil && r.manifest.hasLog() {
		report, err = verifyLog(ctx, filepath.Join(dir, logFolder), progress)
	}
	if _, isOurs := errors.AsType[*fs.PathError](err); isOurs || ctx.Err() != nil {
		return Verified{}, cmp.Or(context.Cause(ctx), err)
	} else if err != nil {
		return Verified{}, fmt.Errorf("%s is not a sound backup: %w", archive, err)
	}
	m := r.manifest
	v := Verified{true, archive, m.ArchiveRoot, m.CreatedAt, m.RuntimeVersion, m.Assets, len(m.Entries), report.Records, "", m}
	if m.hasLog() {
		v.Head = report.Head.String()
	}
	return v, nil
}

func verifyLog(ctx context.Context, dir string, progress func(done, total int64)) (eventlog.Report, error) {
	if !eventlog.Exists(dir) {
		return eventlog.Report{}, errors.New("its log is missing")
	}
	log, err := eventlog.Open(dir, eventlog.Options{Fatal: func(error) {}}) // a gateway must outlive a bad copy
	if err != nil {
		return eventlog.Report{}, err
	}
	report, err := log.Verify(ctx, func(seq eventlog.Seq) { progress(int64(seq), int64(log.Synced())) })
	return report, errors.Join(err, log.Close())
}

type reader struct {
	dir      string
	all      bool
	root     string
	found    map[string]Entry
	manifest *Manifest
}

func (r *reader) read(from io.Reader) error {
	zip, err := gzip.NewReader(from)
	if err != nil {
		return err
	}
	for entries := tar.NewReader(zip); ; {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			_, err = io.Copy(io.Discard, zip) // gzip's checksum comes last
			return err
		}
		if err == nil {
			err = r.take(header, entries)
		}
		if err != nil {
			return err
		}
	}
}

func (r *reader) take(header *tar.Header, content io.Reader) (err error) {
	whole := strings.TrimSuffix(header.Name, "/")
	root, name, _ := strings.Cut(whole, "/")
	r.root = cmp.Or(r.root, root)
	if !filepath.IsLocal(whole) || path.Clean(whole) != whole || root != r.root {
		return fmt.Errorf("the entry %q leads out of the archive", header.Name)
	}
	if _, twice := r.found[name]; twice {
		return fmt.Errorf("it has %q twice", name)
	}
	entry := Entry{Name: Name(name), Mode: header.FileInfo().Mode().Perm()}
	switch {
	case name == manifestName:
		return r.readManifest(header, content)
	case !isUnder(logFolder, name) && !isUnder(filesFolder, name):
		return fmt.Errorf("the entry %q has no place in a backup", header.Name)
	case header.Typeflag == tar.TypeReg:
		entry.SHA256, err = r.unpack(name, content)
	case header.Typeflag == tar.TypeSymlink && header.Linkname != "":
		entry.Link = Name(header.Linkname)
	case header.Typeflag != tar.TypeDir:
		return fmt.Errorf("the entry %q is not a file, a folder or a symlink", header.Name)
	case isUnder(logFolder, name):
		err = os.MkdirAll(filepath.Join(r.dir, name), 0o700)
	}
	r.found[name] = entry
	return err
}

func (r *reader) readManifest(header *tar.Header, content io.Reader) error {
	if header.Size > largestManifest {
		return errors.New("its manifest is too large")
	}
	switch err := json.NewDecoder(content).Decode(&r.manifest); {
	case err != nil:
		return fmt.Errorf("read its manifest: %w", err)
	case r.manifest == nil || r.manifest.Format == 0:
		return errors.New("this program did not write it; if OpenClaw did, unpack it with tar and run `openclaw import` on its state folder")
	case r.manifest.Format > Format:
		return fmt.Errorf("it was %w of openclaw: upgrade to read it", eventlog.ErrNewerFormat)
	}
	return nil
}

func (r *reader) unpack(name string, content io.Reader) (sum string, err error) {
	if !r.all && !isUnder(logFolder, name) {
		return hashOf(content)
	}
	target := filepath.Join(r.dir, name)
	if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
		return "", err
	}
	file, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return "", err
	}
	if sum, err = hashOf(io.TeeReader(content, file)); err == nil && r.all && isUnder(logFolder, name) {
		err = file.Sync() // this very file goes live
	}
	return sum, errors.Join(err, file.Close())
}

func hashOf(content io.Reader) (string, error) {
	hash := sha256.New()
	_, err := io.Copy(hash, content)
	return hex.EncodeToString(hash.Sum(nil)), err
}

func (r *reader) compare() error {
	if r.manifest == nil {
		return errors.New("it has no manifest")
	}
	unlisted := maps.Clone(r.found)
	for _, listed := range r.manifest.Entries {
		found, present := unlisted[string(listed.Name)]
		if !present {
			return fmt.Errorf("%q is missing", listed.Name)
		}
		if found != listed {
			return fmt.Errorf("%q is not as the manifest says", listed.Name)
		}
		delete(unlisted, string(listed.Name))
		holds := func(a Asset) bool { return isUnder(a.ArchivePath, path.Join(r.root, string(listed.Name))) }
		if !slices.ContainsFunc(r.manifest.Assets, holds) {
			return fmt.Errorf("%q belongs to none of its assets", listed.Name)
		}
	}
	for name := range unlisted {
		return fmt.Errorf("%q is not in the manifest", name)
	}
	for _, asset := range r.manifest.Assets {
		if asset.Kind != Log && asset.ArchivePath != r.root+"/"+filesFolder+asset.SourcePath {
			return fmt.Errorf("the asset %q is not where its name says", asset.SourcePath)
		}
	}
	return nil
}
