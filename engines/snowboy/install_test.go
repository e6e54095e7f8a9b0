package snowboy

import (
	"runtime"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/piwwbench/piwwbench/engines/install"
	"github.com/piwwbench/piwwbench/engines/install/installtest"
)

func TestMissingToolsAreNamedTogether(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	packages := map[string]string{"amd64": "g++-x86-64-linux-gnu", "arm64": "g++-aarch64-linux-gnu", "arm": "g++-arm-linux-gnueabihf"}
	packages[runtime.GOARCH] = "g++"
	for arch, compiler := range packages {
		installtest.WantError(t, "snowboy", install.Options{Home: t.TempDir(), Arch: arch}, "apt-get install npm "+compiler)
		installtest.WantError(t, "snowboy", install.Options{Home: t.TempDir(), Arch: arch, From: t.TempDir()}, "apt-get install "+compiler)
	}
}

func TestFailedBuildKeepsTheOldInstall(t *testing.T) {
	opts := install.Options{Arch: "arm64", Home: installtest.Folder(t, map[string]string{"engines/arm64/snowboy/old": "old"})}
	opts.From = installtest.Folder(t, map[string]string{snowboyPackage.File: installtest.Pack(t, &snowboyPackage, "LICENSE")})
	before := installtest.Contents(t, opts.Home)
	t.Setenv("PATH", installtest.Folder(t, map[string]string{"aarch64-linux-gnu-g++": "#!/bin/sh\necho out of registers; exit 1"}))
	installtest.WantError(t, "snowboy", opts, "out of registers")
	if diff := cmp.Diff(before, installtest.Contents(t, opts.Home)); diff != "" {
		t.Error(diff)
	}
}
