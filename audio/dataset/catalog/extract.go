package catalog

import (
	"cmp"
	"context"
	"crypto/md5"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/piwwbench/piwwbench/internal/disk"
	"github.com/piwwbench/piwwbench/internal/download"
)

// A badArchive is an error in an archive's content, and not of this machine.
type badArchive struct{ error }

// extract checks an archive and unpacks it. If the archive is bad, it leaves none of its files.
func (g getter) extract(ctx context.Context, e Entry, a archive, path string, c *Copy) error {
	u := download.Unpacker{Dir: g.staging(), Place: e.place, Limit: limit(e.Unpacked)}
	verified, err := g.checkAndUnpack(ctx, e, a, path, &u)
	if err == nil {
		c.Files, c.Verified = c.Files+len(u.Files), c.Verified && verified
		return nil
	}
	if _, onDisk := errors.AsType[*fs.PathError](err); onDisk || ctx.Err() != nil {
		return cmp.Or(ctx.Err(), err)
	}
	for _, name := range u.Files {
		_ = os.Remove(filepath.Join(u.Dir, name))
	}
	if _, ok := errors.AsType[mismatch](err); ok {
		err = fmt.Errorf("%w\nIt is damaged, or the publisher has changed it. To use it as it is, add --no-verify", err)
	}
	return badArchive{fmt.Errorf("%s: %w", path, err)}
}

func (g getter) checkAndUnpack(ctx context.Context, e Entry, a archive, path string, u *download.Unpacker) (verified bool, err error) {
	f, err := os.Open(path)
	if err != nil {
		return false, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return false, err
	}
	read := func(step string) *reader {
		return &reader{ctx: ctx, file: f, progress: g.step(step, a, info.Size())}
	}
	verified = true
	excuse := func(err error) error {
		if _, ok := errors.AsType[mismatch](err); ok && g.NoVerify {
			g.Log.Warn("not verified", "file", a.file, "error", err)
			verified = false
			return nil
		}
		return err
	}
	if e.loose {
		// Such files are small and many, so no step is logged.
		if err := excuse(a.verify(f)); err != nil {
			return false, err
		}
		u.Files = []string{e.place(a.file)}
		return verified, disk.Copy(filepath.Join(u.Dir, u.Files[0]), path)
	}
	if a.sum != "" {
		if err := excuse(a.verify(read("checking"))); err != nil {
			return false, err
		}
	}
	if err := u.Unpack(read("unpacking"), path, info.Size()); err != nil {
		return false, err
	}
	if len(u.Files) == 0 {
		return false, fmt.Errorf("it holds nothing of %s", e.Name)
	}
	if e.content != "" {
		err = excuse(e.verifyContent(u.Dir, u.Files))
	}
	return verified, err
}

// A reader reads an archive until it is cancelled, and says how far it is.
type reader struct {
	ctx      context.Context
	file     *os.File
	at       int64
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

// A mismatch is a checksum that is not the pinned one.
type mismatch struct{ what, got, want string }

func (m mismatch) Error() string {
	return fmt.Sprintf("%s has the checksum %s, not the pinned %s", m.what, m.got, m.want)
}

func (a archive) verify(r io.Reader) error {
	h := sha256.New()
	if len(a.sum) == 2*md5.Size {
		h = md5.New()
	}
	if _, err := io.Copy(h, r); err != nil {
		return err
	}
	if got := hex.EncodeToString(h.Sum(nil)); got != a.sum {
		return mismatch{"it", got, a.sum}
	}
	return nil
}

// verifyContent hashes the list that sha256sum would print for the files.
func (e Entry) verifyContent(dir string, files []string) error {
	h := sha256.New()
	for _, name := range slices.Sorted(slices.Values(files)) {
		sum, err := disk.Digest(filepath.Join(dir, name))
		if err != nil {
			return err
		}
		fmt.Fprintf(h, "%s  %s\n", sum, name)
	}
	if got := hex.EncodeToString(h.Sum(nil)); got != e.content {
		return mismatch{"its content", got, e.content}
	}
	return nil
}
