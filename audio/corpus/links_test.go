package corpus

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"
)

func TestLinksAreFollowedInFoldersOfAnySize(t *testing.T) {
	root := must(filepath.EvalSymlinks(t.TempDir()))
	t.Chdir(root)
	files := fstest.MapFS{"clips/a.wav": {}, "far/b.wav": {}}
	if err := errors.Join(os.CopyFS(".", files), os.Symlink("../far/b.wav", "clips/link.wav"), os.Symlink("clips", "alias")); err != nil {
		t.Fatal(err)
	}
	var r resolver
	for _, dir := range []string{"clips", "alias"} {
		for _, large := range []bool{false, true} {
			if large {
				r.files = largeFolder - 1
			}
			for name, want := range map[string]string{"a.wav": "clips/a.wav", "link.wav": "far/b.wav"} {
				if got := r.resolve(filepath.Join(root, dir, name)); got != filepath.Join(root, want) || (r.links != nil) != large {
					t.Errorf("%s/%s is %s with the links %v, want %s", dir, name, got, r.links, want)
				}
			}
		}
	}
}
