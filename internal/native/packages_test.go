package native

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/piwwbench/piwwbench/internal/test/must"
)

func TestMessagesAndScriptsNameTheReleasesPackages(t *testing.T) {
	bookworm := packages{alsa: "libasound2", blas: "libatlas3-base"}
	trixie := packages{alsa: "libasound2t64", blas: "libopenblas0-serial"}
	for release, want := range map[string]packages{"12.11\n": bookworm, "bookworm/sid\n": bookworm, "13.1\n": trixie, "forky/sid\n": trixie, "": trixie} {
		if got := packagesOf(release); got != want {
			t.Errorf("%q: got %v, want %v", release, got, want)
		}
		file := filepath.Join(t.TempDir(), "debian_version")
		must.OK(t, os.WriteFile(file, []byte(release), 0o600))
		t.Setenv("DEBIAN_VERSION_FILE", file)
		for what, name := range map[string]string{"alsa": want.alsa, "blas": want.blas} {
			got, err := exec.CommandContext(t.Context(), "../scripts/package.sh", what).Output()
			if err != nil || string(got) != name+"\n" {
				t.Errorf("%q: the script gives %q, %v; want %s", release, got, err, name)
			}
		}
	}
}
