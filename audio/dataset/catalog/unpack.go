package catalog

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
)

const mostMembers = 100_000

// An unpacker writes plain files, and only below dir, which holds no links.
type unpacker struct {
	dir   string
	place func(member string) string
	// limit is the most bytes that an archive may expand to, left-out members included.
	limit int64

	members  int
	expanded int64
	files    []string // those written, relative to dir
}

// unpack reads a zip file, or else a tar.gz.
func (u *unpacker) unpack(r *reader) error {
	if strings.HasSuffix(r.file.Name(), ".zip") {
		return u.zip(r, r.size)
	}
	return u.tar(r)
}

func (u *unpacker) tar(r io.Reader) error {
	plain, err := gzip.NewReader(r)
	if err != nil {
		return err
	}
	for members := tar.NewReader(plain); ; {
		h, err := members.Next()
		if errors.Is(err, io.EOF) {
			// gzip's own checksum comes after tar's padding.
			_, err = io.Copy(io.Discard, io.LimitReader(plain, 16<<20))
			return err
		}
		if err != nil {
			return err
		}
		if h.Typeflag == tar.TypeXGlobalHeader {
			continue
		}
		mode := h.FileInfo().Mode()
		if h.Typeflag != tar.TypeReg {
			mode |= fs.ModeIrregular // a hard link's mode is a plain file's
		}
		if err := u.member(h.Name, mode, h.Size, func() (io.ReadCloser, error) { return io.NopCloser(members), nil }); err != nil {
			return err
		}
	}
}

func (u *unpacker) zip(r io.ReaderAt, size int64) error {
	z, err := zip.NewReader(r, size)
	if err != nil {
		return err
	}
	for _, f := range z.File {
		if err := u.member(f.Name, f.Mode(), int64(f.UncompressedSize64), f.Open); err != nil {
			return err
		}
	}
	return nil
}

// member can trust size: both readers refuse to deliver more than a header claims.
func (u *unpacker) member(name string, mode fs.FileMode, size int64, open func() (io.ReadCloser, error)) error {
	if u.members++; u.members > mostMembers {
		return fmt.Errorf("it has over %d members", mostMembers)
	}
	if size < 0 || size > u.limit-u.expanded {
		return fmt.Errorf("it expands to over the limit of %s", humanize.Bytes(uint64(u.limit)))
	}
	u.expanded += size
	if !filepath.IsLocal(name) || strings.ContainsRune(name, 0) {
		return fmt.Errorf("%q would lie outside the folder", name)
	}
	name = path.Clean(name)
	litter := func(part string) bool { return strings.HasPrefix(part, ".") || part == "__MACOSX" }
	to := u.place(name)
	if to == "" || mode.IsDir() || slices.ContainsFunc(strings.Split(name, "/"), litter) {
		return nil
	}
	if !mode.IsRegular() {
		return fmt.Errorf("%q is a link or a device", name)
	}
	content, err := open()
	if err != nil {
		return err
	}
	defer content.Close()
	if err := create(filepath.Join(u.dir, to), content); errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("it holds %q twice", to)
	} else if err != nil {
		return err
	}
	u.files = append(u.files, to)
	return nil
}

// create syncs, so that a dataset that looks installed after a power cut is.
func create(path string, content io.Reader) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	defer f.Close()
	if _, err := io.Copy(f, content); err != nil {
		_ = os.Remove(path)
		return err
	}
	return f.Sync()
}

// A reader reads an archive until it is cancelled, and says how far it is.
type reader struct {
	ctx      context.Context
	file     *os.File
	size, at int64
	progress func(at int64)
}

func (r *reader) Read(p []byte) (int, error) {
	n, err := r.ReadAt(p, r.at)
	r.at += int64(n)
	r.progress(r.at)
	return n, err
}

func (r *reader) ReadAt(p []byte, at int64) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	return r.file.ReadAt(p, at)
}
