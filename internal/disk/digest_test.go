package disk_test

import (
	"errors"
	"os"
	"syscall"
	"testing"

	"github.com/piwwbench/piwwbench/internal/disk"
)

func TestDigest(t *testing.T) {
	// The first example of FIPS 180.
	const abc = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
	t.Chdir(t.TempDir())
	err := syscall.Mkfifo("pipe", 0o644)
	for _, name := range []string{"a", "bc", "abc"} {
		err = errors.Join(err, os.WriteFile(name, []byte(name), 0o644))
	}
	if err != nil {
		t.Fatal(err)
	}
	if got, err := disk.Digest("a", "bc"); got != abc || err != nil {
		t.Errorf("File gave %s, %v", got, err)
	}
	if got, err := disk.Digests(map[string]string{"model": "abc"}); got["model"] != abc || err != nil {
		t.Errorf("Files gave %s, %v", got, err)
	}
	for _, path := range []string{"missing", "pipe", "."} {
		if got, err := disk.Digests(map[string]string{"model": path}); err == nil {
			t.Errorf("%s gave %s", path, got)
		}
	}
}
