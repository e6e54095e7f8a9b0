package snowboy

import (
	"context"
	_ "embed"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/piwwbench/piwwbench/engines/install"
	"github.com/piwwbench/piwwbench/internal/disk"
	"github.com/piwwbench/piwwbench/internal/native"
)

var snowboyPackage = install.Download{
	File:   "snowboy-1.3.1.tgz",
	SHA256: "b3554d6e76e3cf166ef22fbf14c1a6d1e3cee514429df7f1b270442df3b1ac4e",
	NPM:    "snowboy@1.3.1",
}

// blasSoname is the library that Snowboy needs when it runs.
const blasSoname = "libblas.so.3"

//go:embed shim/snowboy.cc
var snowboyShim string

// snowboyTargets holds each architecture's folder in the package and its GNU triplet.
var snowboyTargets = map[string]struct{ folder, triplet string }{
	"amd64": {"ubuntu64", "x86_64-linux-gnu"},
	"arm64": {"aarch64-ubuntu1604", "aarch64-linux-gnu"},
	"arm":   {"rpi", "arm-linux-gnueabihf"},
}

// compiler returns the C++ compiler for an architecture, and the package that it is in.
func compiler(arch string) (program, debianPackage string) {
	// Debian's native compiler has the triplet in its name too, which tells it
	// from the host's when this binary runs under an emulator.
	triplet := snowboyTargets[arch].triplet
	if arch == runtime.GOARCH && !install.OnPath(triplet+"-g++") {
		return "g++", "g++"
	}
	return triplet + "-g++", "g++-" + strings.ReplaceAll(triplet, "_", "-")
}

func init() {
	install.Register(name, install.Recipe{Assemble: assemble, NPM: &snowboyPackage, Needs: needs})
}

func needs(arch string) (tools, libraries []string) {
	if program, debianPackage := compiler(arch); !install.OnPath(program) {
		tools = append(tools, debianPackage)
	}
	if arch == runtime.GOARCH {
		if _, err := native.Open(blasSoname); err != nil {
			libraries = append(libraries, native.BLASPackage())
		}
	}
	return tools, libraries
}

func assemble(ctx context.Context, j *install.Job) error {
	target := snowboyTargets[j.Arch]
	err := j.Unpack(ctx, snowboyPackage, func(name string) string {
		switch name {
		case "include/snowboy-detect.h", "lib/" + target.folder + "/libsnowboy-detect.a":
			return filepath.Join(j.Scratch, path.Base(name))
		case "LICENSE", "resources/common.res", "resources/alexa/alexa-avs-sample-app/alexa.umdl",
			"resources/models/jarvis.umdl", "resources/models/smart_mirror.umdl", "resources/models/snowboy.umdl":
			return filepath.Join(j.Stage, path.Base(name))
		}
		return ""
	})
	if err != nil {
		return err
	}
	if err := disk.Create(filepath.Join(j.Scratch, "shim.cc"), strings.NewReader(snowboyShim)); err != nil {
		return err
	}
	program, _ := compiler(j.Arch)
	j.Log.Info("building Snowboy's shim", "compiler", program)
	// The archive was built with GCC 4's string type. BLAS is left to be resolved on loading.
	cmd := exec.CommandContext(ctx, program, "-O2", "-s", "-shared", "-fPIC", "-D_GLIBCXX_USE_CXX11_ABI=0",
		"shim.cc", "libsnowboy-detect.a", "-o", "libsnowboy.so")
	cmd.Dir = j.Scratch
	if err := install.Run(cmd); err != nil {
		return err
	}
	return disk.Copy(filepath.Join(j.Stage, "libsnowboy.so"), filepath.Join(j.Scratch, "libsnowboy.so"))
}
