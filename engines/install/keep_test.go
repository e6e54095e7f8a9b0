package install

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/piwwbench/piwwbench/internal/test/must"
)

func TestInstallingAgainKeepsTheUsersModels(t *testing.T) {
	opts := Options{Home: t.TempDir(), Arch: "amd64", From: folder(t, map[string]string{porcupinePackage.file: packPorcupine(t)})}
	dir, err := Engine(t.Context(), "porcupine", opts)
	must.OK(t, err)
	must.OK(t, os.WriteFile(filepath.Join(dir, "keywords", "hey pi.ppn"), []byte("mine"), 0o600))
	must.OK(t, os.Symlink("keywords/hey pi.ppn", filepath.Join(dir, "best.ppn")))
	want := contents(t, dir)

	must.OK(t, os.WriteFile(filepath.Join(dir, "porcupine_params.pv"), []byte("damaged"), 0o600))
	_, err = Engine(t.Context(), "porcupine", opts)
	must.OK(t, err)
	if diff := cmp.Diff(want, contents(t, dir)); diff != "" {
		t.Error(diff)
	}
}
