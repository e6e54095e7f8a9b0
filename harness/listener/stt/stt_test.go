package stt_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/piwwbench/piwwbench/engines/worker"
	"github.com/piwwbench/piwwbench/harness/listener/stt"
	"github.com/piwwbench/piwwbench/internal/disk"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
)

func TestMain(m *testing.M) {
	worker.Main()
	m.Run()
}

// A Pi that got its engines from an archive has no models in the system's folders.
func TestAnUnpackedLibraryIsUsedWithItsOwnModels(t *testing.T) {
	libraries, _ := filepath.Glob("/usr/lib/*/libpocketsphinx.so.3")
	if len(libraries) == 0 {
		testenv.Missing(t, "needs PocketSphinx, which \"make test\" installs")
	}
	t.Setenv("PIWWBENCH_HOME", t.TempDir())
	dir := disk.EngineDir(disk.Home(), "pocketsphinx")
	must.OK(t, os.MkdirAll(filepath.Join(dir, "lib"), 0o755))
	must.OK(t, os.Symlink(libraries[0], filepath.Join(dir, "lib", filepath.Base(libraries[0]))))
	if _, err := stt.NewPocketSphinx(t.Context()); err == nil || !strings.Contains(err.Error(), filepath.Join(dir, "model")) {
		t.Fatalf("without its models: %v", err)
	}
	must.OK(t, os.Symlink("/usr/share/pocketsphinx/model/en-us", filepath.Join(dir, "model")))
	recogniser, err := stt.NewPocketSphinx(t.Context())
	must.OK(t, err)
	recogniser.Close()
}
