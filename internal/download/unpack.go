package download

import (
	"archive/tar"
	"archive/zip"
	"compress/bzip2"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/piwwbench/piwwbench/internal/disk"
)

const mostMembers = 100_000

// An Unpacker writes the plain files of one archive, and only below Dir, which holds no links.
type Unpacker struct {
	Dir string
	// Place says where below Dir a member goes, or gives "" to leave it out.
	Place func(member string) string
	// Limit is the most bytes that the archive may expand to, left-out members included.
	Limit int64
	// Files are those that have been written, as Place named them.
	Files []string

	members  int
	expanded int64
}

// An archiveFile can be read both ways, as a file can.
type archiveFile interface {
	io.Reader
	io.ReaderAt
}

// Unpack reads a zip file, a wheel or a tar.bz2 if the name says so, or else a tar.gz.
func (u *Unpacker) Unpack(archive archiveFile, name string, size int64) error {
	switch path.Ext(name) {
	case ".zip", ".whl":
		return u.zip(archive, size)
	case ".bz2":
		return u.tar(bzip2.NewReader(archive))
	}
	plain, err := gzip.NewReader(archive)
	if err != nil {
		return err
	}
	return u.tar(plain)
}

func (u *Unpacker) tar(plain io.Reader) error {
	for members := tar.NewReader(plain); ; {
		h, err := members.Next()
		if errors.Is(err, io.EOF) {
			// The compressor's own checksum comes after tar's padding.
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

func (u *Unpacker) zip(r io.ReaderAt, size int64) error {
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
func (u *Unpacker) member(name string, mode fs.FileMode, size int64, open func() (io.ReadCloser, error)) error {
	if u.members++; u.members > mostMembers {
		return fmt.Errorf("it has over %d members", mostMembers)
	}
	if size < 0 || size > u.Limit-u.expanded {
		return fmt.Errorf("it expands to over the limit of %s", humanize.Bytes(uint64(u.Limit)))
	}
	u.expanded += size
	if !filepath.IsLocal(name) || strings.ContainsRune(name, 0) {
		return fmt.Errorf("%q would lie outside the folder", name)
	}
	name = path.Clean(name)
	litter := func(part string) bool { return strings.HasPrefix(part, ".") || part == "__MACOSX" }
	to := u.Place(name)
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
	if err := disk.Create(filepath.Join(u.Dir, to), content); errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("it holds %q twice", to)
	} else if err != nil {
		return err
	}
	u.Files = append(u.Files, to)
	return nil
}
