package install

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/internal/disk"
	"github.com/piwwbench/piwwbench/internal/test/must"
)

func wantError(t *testing.T, name string, opts Options, want string) {
	t.Helper()
	if _, err := Engine(t.Context(), name, opts); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("%s %+v: got %v, want %q", name, opts, err, want)
	}
}

func folder(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		must.OK(t, writeFile(filepath.Join(dir, name), strings.NewReader(content)))
		must.OK(t, os.Chmod(filepath.Join(dir, name), 0o755))
	}
	return dir
}

func contents(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	must.OK(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			return err
		}
		content, err := os.ReadFile(filepath.Join(dir, name))
		files[name] = string(content)
		return err
	}))
	return files
}

// pin makes content the download's pinned content, and leaves it nowhere to be fetched from.
func pin(t *testing.T, d *download, content string) {
	old := *d
	t.Cleanup(func() { *d = old })
	d.sha256, d.url = fmt.Sprintf("%x", sha256.Sum256([]byte(content))), ""
	t.Setenv("PATH", t.TempDir())
}

// pack pins an npm package in which each file holds its own name.
func pack(t *testing.T, d *download, names ...string) string {
	t.Helper()
	var b bytes.Buffer
	zipped := gzip.NewWriter(&b)
	w := tar.NewWriter(zipped)
	for _, name := range names {
		must.OK(t, w.WriteHeader(&tar.Header{Name: "package/" + name, Size: int64(len(name))}))
		_, err := w.Write([]byte(name))
		must.OK(t, err)
	}
	must.OK(t, errors.Join(w.Close(), zipped.Close()))
	pin(t, d, b.String())
	return b.String()
}

const (
	x86Library = "lib/linux/x86_64/pv_porcupine.node"
	armLibrary = "lib/raspberry-pi/cortex-a53/pv_porcupine.node"
	params     = "lib/common/porcupine_params.pv"
	x86Model   = "resources/keyword_files/linux/hey siri_linux.ppn"
	armModel   = "resources/keyword_files/raspberry-pi/hey siri_raspberry-pi.ppn"
)

func packPorcupine(t *testing.T) string {
	pin(t, &porcupineARM64, "arm64 library")
	return pack(t, &porcupinePackage, x86Library, armLibrary, params, x86Model, armModel, "index.js")
}

func wantPorcupine(t *testing.T, opts Options, library, model string) {
	t.Helper()
	dir, err := Engine(t.Context(), "porcupine", opts)
	must.OK(t, err)
	// Listing the folder above shows anything left of the staging.
	want := map[string]string{"porcupine/libpv_porcupine.so": library, "porcupine/porcupine_params.pv": params, "porcupine/keywords/hey siri.ppn": model}
	if diff := cmp.Diff(want, contents(t, filepath.Dir(dir))); diff != "" {
		t.Errorf("%s:\n%s", opts.Arch, diff)
	}
}

func TestFromAFolder(t *testing.T) {
	opts := Options{Home: t.TempDir(), From: folder(t, map[string]string{
		porcupinePackage.file:      packPorcupine(t),
		"a/" + porcupineARM64.file: "a library of the same name",
		"b/" + porcupineARM64.file: "arm64 library",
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
		must.OK(t, writeFile(filepath.Join(dir, "..", ".installing", "stage", "stale"), strings.NewReader("")))
		wantPorcupine(t, opts, tt[2], tt[3])
	}
}

func TestFailureKeepsTheOldInstall(t *testing.T) {
	archive := packPorcupine(t)
	good := folder(t, map[string]string{
		porcupinePackage.file: archive, porcupineARM64.file: "arm64 library", snowboyPackage.file: pack(t, &snowboyPackage, "LICENSE"),
	})
	dir := folder(t, map[string]string{"engines/arm64/porcupine/old": "old", "engines/arm64/snowboy/old": "old"})
	before := contents(t, dir)
	from := func(from string) Options { return Options{Home: dir, Arch: "arm64", From: from} }

	wantError(t, "porcupine", from(folder(t, map[string]string{porcupinePackage.file: "forged"})), "not the pinned "+porcupinePackage.sha256)
	wantError(t, "porcupine", from(t.TempDir()), `run "npm pack @picovoice/porcupine-node@1.9.2"`)
	wantError(t, "porcupine", from(folder(t, map[string]string{porcupinePackage.file: archive})), "no libpv_porcupine.so in")
	wantError(t, "porcupine", from(filepath.Join(good, "nowhere")), "no such file")
	wantError(t, "porcupine", from(""), "apt-get install npm")
	t.Setenv("PATH", folder(t, map[string]string{"aarch64-linux-gnu-g++": "#!/bin/sh\necho out of registers; exit 1"}))
	wantError(t, "snowboy", from(good), "out of registers")

	if diff := cmp.Diff(before, contents(t, dir)); diff != "" {
		t.Error(diff)
	}
}

func TestMissingToolsAreNamedTogether(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	packages := map[string]string{"amd64": "g++-x86-64-linux-gnu", "arm64": "g++-aarch64-linux-gnu", "arm": "g++-arm-linux-gnueabihf"}
	packages[runtime.GOARCH] = "g++"
	for arch, compiler := range packages {
		wantError(t, "snowboy", Options{Home: t.TempDir(), Arch: arch}, "apt-get install npm "+compiler)
		wantError(t, "snowboy", Options{Home: t.TempDir(), Arch: arch, From: t.TempDir()}, "apt-get install "+compiler)
	}
}

func TestNotInstalledNamesWhatIsLeft(t *testing.T) {
	cached := folder(t, map[string]string{"downloads/" + porcupinePackage.file: packPorcupine(t)}) // and empties the PATH
	for _, tt := range [][3]string{
		{t.TempDir(), "porcupine", "apt-get install npm; then run: piwwbench engines install porcupine"},
		{cached, "porcupine", "not installed: run: piwwbench engines install porcupine"},
		{cached, "microwakeword", "not installed: run: piwwbench engines install microwakeword"},
	} {
		if err := NotInstalled(tt[0], tt[1]); !errors.Is(err, engines.ErrNotInstalled) || !strings.HasSuffix(err.Error(), tt[2]) {
			t.Errorf("got %v, want %s", err, tt[2])
		}
	}
}

func TestOneErrorNamesEveryMissingDownload(t *testing.T) {
	all := slices.Concat(microWakeWordV2, microWakeWordV1)
	pin(t, &microWakeWordV2[2], "at hand")
	_, err := Engine(t.Context(), "microwakeword", Options{Home: t.TempDir(), From: folder(t, map[string]string{microWakeWordV2[2].file: "at hand"})})
	for i, d := range all {
		if named := strings.Contains(fmt.Sprint(err), d.url); named == (i == 2) {
			t.Errorf("%s is named: %v, in: %v", d.url, named, err)
		}
	}
	wantError(t, "porcupine", Options{Home: t.TempDir(), From: t.TempDir(), Arch: "arm64"}, porcupineARM64.url)
}

func TestUnwritableHome(t *testing.T) {
	wantError(t, "microwakeword", Options{Home: os.DevNull, From: t.TempDir()}, "set PIWWBENCH_HOME")
}

func TestUsage(t *testing.T) {
	for name, arch := range map[string]string{"kaldi": "", "snowboy": "mips"} {
		if _, err := Engine(t.Context(), name, Options{Home: t.TempDir(), Arch: arch}); err == nil || !strings.Contains(err.Error(), "choose") {
			t.Errorf("%s for %q: got %v", name, arch, err)
		}
	}
}

func TestDownload(t *testing.T) {
	path := os.Getenv("PATH")
	registry := folder(t, map[string]string{porcupinePackage.file: packPorcupine(t)})
	npm := fmt.Sprintf("#!/bin/sh\ncase \"$*\" in 'pack --ignore-scripts '*' %s') cp '%s'/* . ;; *) exit 1 ;; esac", porcupinePackage.npm, registry)
	t.Setenv("PATH", folder(t, map[string]string{"npm": npm})+":"+path)
	server := httptest.NewServer(http.FileServer(http.Dir(folder(t, map[string]string{"good": "arm64 library", "forged": "forged"}))))
	defer server.Close()
	// A damaged cache is fetched again.
	opts := Options{Arch: "arm64", Home: folder(t, map[string]string{"downloads/" + porcupinePackage.file: "torn"})}

	porcupineARM64.url = server.URL + "/missing"
	wantError(t, "porcupine", opts, "404 Not Found\nTo install offline, download "+server.URL)
	porcupineARM64.url = server.URL + "/forged"
	wantError(t, "porcupine", opts, "not the pinned")
	porcupineARM64.url = server.URL + "/good"
	wantPorcupine(t, opts, "arm64 library", armModel)

	// The cache now does without both.
	porcupineARM64.url = server.URL + "/missing"
	t.Setenv("PATH", t.TempDir())
	wantPorcupine(t, opts, "arm64 library", armModel)
}

func TestOpenWakeWordFallsBackUnderTheSameHashes(t *testing.T) {
	requests := 0
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests++
		w.WriteHeader(http.StatusForbidden)
	}))
	defer server.Close()
	path, names, want := os.Getenv("PATH"), []string{"dist/index.js"}, map[string]string{}
	for i, d := range openWakeWordFiles {
		names, want[d.file] = append(names, "models/"+d.file), "models/"+d.file
		pin(t, &openWakeWordFiles[i], want[d.file])
		openWakeWordFiles[i].url = server.URL
	}
	registry := folder(t, map[string]string{openWakeWordCopies.file: pack(t, &openWakeWordCopies, names...)})
	t.Setenv("PATH", folder(t, map[string]string{"npm": fmt.Sprintf("#!/bin/sh\ncp '%s'/* .", registry)})+":"+path)
	opts := Options{Home: t.TempDir()}
	for range 2 {
		dir, err := Engine(t.Context(), "openwakeword", opts)
		must.OK(t, err)
		if diff := cmp.Diff(want, contents(t, dir)); diff != "" || requests != 1 {
			t.Errorf("after %d requests: %s", requests, diff)
		}
	}
	pin(t, &openWakeWordFiles[1], "another model")
	wantError(t, "openwakeword", opts, "not the pinned")
	wantError(t, "onnxruntime", Options{Home: opts.Home, Arch: "armhf"}, "no build for arm")
}
