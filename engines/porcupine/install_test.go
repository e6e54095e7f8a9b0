package porcupine

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/engines/install"
	"github.com/piwwbench/piwwbench/engines/install/installtest"
	"github.com/piwwbench/piwwbench/internal/disk"
	"github.com/piwwbench/piwwbench/internal/test/must"
)

const (
	x86Library = "lib/linux/x86_64/pv_porcupine.node"
	armLibrary = "lib/raspberry-pi/cortex-a53/pv_porcupine.node"
	params     = "lib/common/porcupine_params.pv"
	x86Model   = "resources/keyword_files/linux/hey siri_linux.ppn"
	armModel   = "resources/keyword_files/raspberry-pi/hey siri_raspberry-pi.ppn"
)

func packPorcupine(t *testing.T) string {
	installtest.Pin(t, &porcupineARM64, "arm64 library")
	return installtest.Pack(t, &porcupinePackage, x86Library, armLibrary, params, x86Model, armModel, "index.js")
}

func wantPorcupine(t *testing.T, opts install.Options, library, model string) {
	t.Helper()
	dir, err := install.Engine(t.Context(), "porcupine", opts)
	must.OK(t, err)
	// Listing the folder above shows anything left of the staging.
	want := map[string]string{"porcupine/libpv_porcupine.so": library, "porcupine/porcupine_params.pv": params, "porcupine/keywords/hey siri.ppn": model}
	if diff := cmp.Diff(want, installtest.Contents(t, filepath.Dir(dir))); diff != "" {
		t.Errorf("%s:\n%s", opts.Arch, diff)
	}
}

func TestFromAFolder(t *testing.T) {
	opts := install.Options{Home: t.TempDir(), From: installtest.Folder(t, map[string]string{
		porcupinePackage.File:      packPorcupine(t),
		"a/" + porcupineARM64.File: "a library of the same name",
		"b/" + porcupineARM64.File: "arm64 library",
	})}
	for _, tt := range [][4]string{
		{"x86_64", "amd64", x86Library, x86Model},
		{"armhf", "arm", armLibrary, armModel},
		{"linux/arm64", "arm64", "arm64 library", armModel},
	} {
		opts.Arch = tt[0]
		wantPorcupine(t, opts, tt[2], tt[3])
		// A second install repairs the first, and clears up after a killed one.
		dir := disk.EngineDirFor(opts.Home, tt[1], "porcupine")
		must.OK(t, os.WriteFile(filepath.Join(dir, "porcupine_params.pv"), nil, 0o644))
		must.OK(t, disk.Create(filepath.Join(dir, "..", ".installing", "stage", "stale"), strings.NewReader("")))
		wantPorcupine(t, opts, tt[2], tt[3])
	}
}

func TestFailureKeepsTheOldInstall(t *testing.T) {
	archive := packPorcupine(t)
	good := installtest.Folder(t, map[string]string{
		porcupinePackage.File: archive, porcupineARM64.File: "arm64 library",
	})
	dir := installtest.Folder(t, map[string]string{"engines/arm64/porcupine/old": "old"})
	before := installtest.Contents(t, dir)
	from := func(from string) install.Options { return install.Options{Home: dir, Arch: "arm64", From: from} }

	installtest.WantError(t, "porcupine", from(installtest.Folder(t, map[string]string{porcupinePackage.File: "forged"})), "not the pinned "+porcupinePackage.SHA256)
	installtest.WantError(t, "porcupine", from(t.TempDir()), `run "npm pack @picovoice/porcupine-node@1.9.2"`)
	installtest.WantError(t, "porcupine", from(installtest.Folder(t, map[string]string{porcupinePackage.File: archive})), "no libpv_porcupine.so in")
	installtest.WantError(t, "porcupine", from(filepath.Join(good, "nowhere")), "no such file")
	installtest.WantError(t, "porcupine", from(""), "apt-get install npm")

	if diff := cmp.Diff(before, installtest.Contents(t, dir)); diff != "" {
		t.Error(diff)
	}
}

func TestNotInstalledNamesWhatIsLeft(t *testing.T) {
	cached := installtest.Folder(t, map[string]string{"downloads/" + porcupinePackage.File: packPorcupine(t)}) // and empties the PATH
	for _, tt := range [][3]string{
		{t.TempDir(), "porcupine", "apt-get install npm; then run: piwwbench engines install porcupine"},
		{cached, "porcupine", "not installed: run: piwwbench engines install porcupine"},
	} {
		if err := install.NotInstalled(tt[0], tt[1]); !errors.Is(err, engines.ErrNotInstalled) || !strings.HasSuffix(err.Error(), tt[2]) {
			t.Errorf("got %v, want %s", err, tt[2])
		}
	}
}

func TestDownload(t *testing.T) {
	path := os.Getenv("PATH")
	registry := installtest.Folder(t, map[string]string{porcupinePackage.File: packPorcupine(t)})
	npm := fmt.Sprintf("#!/bin/sh\ncase \"$*\" in 'pack --ignore-scripts '*' %s') cp '%s'/* . ;; *) exit 1 ;; esac", porcupinePackage.NPM, registry)
	t.Setenv("PATH", installtest.Folder(t, map[string]string{"npm": npm})+":"+path)
	server := httptest.NewServer(http.FileServer(http.Dir(installtest.Folder(t, map[string]string{"good": "arm64 library", "forged": "forged"}))))
	defer server.Close()
	// A damaged cache is fetched again.
	opts := install.Options{Arch: "arm64", Home: installtest.Folder(t, map[string]string{"downloads/" + porcupinePackage.File: "torn"})}

	porcupineARM64.URL = server.URL + "/missing"
	installtest.WantError(t, "porcupine", opts, "404 Not Found\nTo install offline, download "+server.URL)
	porcupineARM64.URL = server.URL + "/forged"
	installtest.WantError(t, "porcupine", opts, "not the pinned")
	porcupineARM64.URL = server.URL + "/good"
	wantPorcupine(t, opts, "arm64 library", armModel)

	// The cache now does without both.
	porcupineARM64.URL = server.URL + "/missing"
	t.Setenv("PATH", t.TempDir())
	wantPorcupine(t, opts, "arm64 library", armModel)
}

func TestInstallingAgainKeepsTheUsersModels(t *testing.T) {
	opts := install.Options{Home: t.TempDir(), Arch: "amd64", From: installtest.Folder(t, map[string]string{porcupinePackage.File: packPorcupine(t)})}
	dir, err := install.Engine(t.Context(), "porcupine", opts)
	must.OK(t, err)
	must.OK(t, os.WriteFile(filepath.Join(dir, "keywords", "hey pi.ppn"), []byte("mine"), 0o600))
	must.OK(t, os.Symlink("keywords/hey pi.ppn", filepath.Join(dir, "best.ppn")))
	want := installtest.Contents(t, dir)

	must.OK(t, os.WriteFile(filepath.Join(dir, "porcupine_params.pv"), []byte("damaged"), 0o600))
	_, err = install.Engine(t.Context(), "porcupine", opts)
	must.OK(t, err)
	if diff := cmp.Diff(want, installtest.Contents(t, dir)); diff != "" {
		t.Error(diff)
	}
}

func TestRefusals(t *testing.T) {
	installtest.WantError(t, "porcupine", install.Options{Home: t.TempDir(), From: t.TempDir(), Arch: "arm64"}, porcupineARM64.URL)
	installtest.WantError(t, "porcupine", install.Options{Home: os.DevNull, From: t.TempDir()}, "set PIWWBENCH_HOME")
	installtest.WantError(t, "porcupine", install.Options{Home: t.TempDir(), Arch: "mips"}, "choose")
	installtest.WantError(t, "kaldi", install.Options{Home: t.TempDir()}, "choose")
}
