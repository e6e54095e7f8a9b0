//go:build system || acceptance

package system

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/piwwbench/piwwbench/internal/disk"
	"github.com/piwwbench/piwwbench/internal/test/must"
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

// emulatedWithCPUInfo is for ONNX Runtime, which chooses its kernels by /proc/cpuinfo, and would get the host's.
func emulatedWithCPUInfo(t testing.TB, arch string) binary {
	b := emulated(t, arch)
	sysroot := &b[slices.Index(b, "-L")+1]
	root := t.TempDir()
	for _, name := range []string{"lib", "usr"} {
		must.OK(t, os.Symlink(filepath.Join(*sysroot, name), filepath.Join(root, name)))
	}
	core := "Features\t: fp asimd\nCPU implementer\t: 0x41\nCPU architecture: 8\nCPU variant\t: 0x0\nCPU part\t: 0xd03\nCPU revision\t: 4\n\n"
	var cores strings.Builder
	for i := range runtime.NumCPU() {
		fmt.Fprintf(&cores, "processor\t: %d\n%s", i, core)
	}
	must.OK(t, disk.Create(filepath.Join(root, "proc/cpuinfo"), strings.NewReader(cores.String())))
	*sysroot = root
	return b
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
