package ansible_test

import (
	"os/exec"
	"testing"

	"github.com/piwwbench/piwwbench/internal/test/testenv"
)

// onAFolder runs the role's switch in a folder that stands for a device's root, with a service that is always well.
const onAFolder = `
import json, shutil, sys
from pathlib import Path

sys.path.insert(0, "roles/piwwbench/files")
import switch as s

root = Path(sys.argv[1])
for name in "HOME", "KEPT", "CONFIG", "DIGESTS", "INCOMING", "NEW", "OLD":
    setattr(s, name, s.under(root, getattr(s, name)))
run = s.run
s.run = lambda *argv, **options: run(*argv, **options) if argv[0] in ("mv", "rm") else ""
s.await_health = shutil.chown = lambda *args, **options: None

def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)

ours, theirs = s.HOME / "datasets/speech", s.HOME / "datasets/takes"
put(ours / "a.wav", "copied before")
put(theirs / "a.wav", "recorded here")
put(s.DIGESTS, json.dumps({str(ours): "1"}))
for path in ours, theirs:
    put(s.under(s.NEW, path) / "a.wav", "copied")
s.switch({"archives": {}, "digests": {}}, [ours, theirs], [])
s.delete(s.OLD)
print(sorted(path.read_text() for path in root.rglob("a.wav")), end="")
`

func TestAFolderThatTheRoleDidNotCopyIsKept(t *testing.T) {
	testenv.Program(t, "python3")
	out, err := exec.CommandContext(t.Context(), "python3", "-B", "-c", onAFolder, t.TempDir()).CombinedOutput()
	if want := "['copied', 'copied', 'recorded here']"; err != nil || string(out) != want {
		t.Errorf("got %s, %v; want %s", out, err, want)
	}
}
