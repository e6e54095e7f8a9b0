//go:build system || acceptance

package system

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/piwwbench/piwwbench/internal/test/testenv"
)

var armArchs = []string{"arm64", "arm"}

// emulator is the command line that a program for an architecture is appended to.
func emulator(t testing.TB, arch string) binary {
	// qemu-arm has no Cortex-A53; the A7 has the same 32-bit instructions that Go and the engines use.
	qemu, cpu := "qemu-aarch64", "cortex-a53"
	if arch == "arm" {
		qemu, cpu = "qemu-arm", "cortex-a7"
	}
	return binary{testenv.Program(t, qemu), "-cpu", cpu, "-L", built(t, "build/sysroot-"+arch)}
}

func emulated(t testing.TB, arch string) binary {
	return append(emulator(t, arch), built(t, "bin/linux-"+arch+"/piwwbench"))
}

// crossTests builds a package's tests for an architecture.
func crossTests(t testing.TB, arch, pkg string) string {
	return crossTestsIn(t, testenv.Root(), arch, pkg)
}

func crossTestsIn(t testing.TB, root, arch, pkg string) string {
	path := filepath.Join(t.TempDir(), "tests")
	cmd := exec.CommandContext(t.Context(), "cross/go.sh", arch, "test", "-c", "-trimpath", "-vet=off", "-o", path, pkg)
	cmd.Dir = root
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return path
}
