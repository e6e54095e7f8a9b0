package catalog

import (
	"crypto/md5"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/piwwbench/piwwbench/internal/disk"
)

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
