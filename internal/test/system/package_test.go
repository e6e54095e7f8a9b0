//go:build system

package system

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/piwwbench/piwwbench/harness/detect"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
	"github.com/piwwbench/piwwbench/metrics"
)

// inFolder is a command that starts in a folder, with more in its environment.
func inFolder(dir string, command ...string) binary {
	return append(binary{"env", "-C", dir}, command...).nicely()
}

// nicely gives way to the tests that play audio in real time, so that work can be done while they wait.
func (b binary) nicely() binary { return slices.Concat(binary{"nice", "-n19"}, b) }

// lastPackages unpacks the .deb and the tarball that "make dist" built last.
func lastPackages(t *testing.T) (version, deb, tarball string) {
	text, err := os.ReadFile(built(t, "dist/VERSION"))
	must.OK(t, err)
	version, deb, tarball = strings.TrimSpace(string(text)), t.TempDir(), t.TempDir()
	prefix := "dist/piwwbench_" + version
	binary{"dpkg-deb", "-x"}.run(t, built(t, prefix+"_"+runtime.GOARCH+".deb"), deb)
	binary{"tar", "--strip-components=1", "-xf"}.run(t, built(t, prefix+"_linux_"+runtime.GOARCH+".tar.gz"), "-C", tarball)
	return version, deb, tarball
}

func unpackedEngines(t *testing.T) string {
	dir := t.TempDir()
	binary{"tar", "-xf"}.run(t, built(t, "dist/private/engines_"+runtime.GOARCH+".tar.gz"), "-C", dir)
	return dir
}

// wantFirstBench runs bench as a new user would: in an empty folder, with an empty home.
func wantFirstBench(t *testing.T, program string) {
	dir := t.TempDir()
	out := inFolder(dir, "-i", "HOME="+dir, program).run(t, "bench", "--json", "--engine", "template", "--no-profile")
	curves := decode[metrics.Results](t, out)[0].Curves
	if len(curves) == 0 || !slices.ContainsFunc(curves[0].Points, func(p metrics.Point) bool { return p.Hits > 0 }) {
		t.Errorf("nothing was heard: %s", out)
	}
	if reports, _ := filepath.Glob(dir + "/piwwbench-runs/*/report.html"); len(reports) == 0 {
		t.Error("there is no report")
	}
}

func eachFile(t *testing.T, dir string, visit func(name string, content []byte)) {
	files := os.DirFS(dir)
	must.OK(t, fs.WalkDir(files, ".", func(name string, d fs.DirEntry, err error) error {
		if err != nil || !d.Type().IsRegular() {
			return err
		}
		content, err := fs.ReadFile(files, name)
		visit(name, content)
		return err
	}))
}

func TestPackages(t *testing.T) {
	t.Parallel()
	version, deb, tarball := lastPackages(t)
	program, engineHome := deb+"/usr/bin/piwwbench", unpackedEngines(t)
	linked, err := os.ReadFile(program)
	must.OK(t, err)

	t.Run("bench runs outside the checkout", func(t *testing.T) {
		if out := (binary{program}).run(t, "--version"); !bytes.HasSuffix(out, []byte(" "+version+"\n")) {
			t.Errorf("the package of %s says %s", version, out)
		}
		wantFirstBench(t, program)
	})

	t.Run("the program holds no path of this machine", func(t *testing.T) {
		modules := bytes.TrimSpace(binary{"go", "env", "GOMODCACHE"}.run(t))
		if bytes.Contains(linked, []byte(testenv.Root()+"/cmd/")) || bytes.Contains(linked, modules) {
			t.Error("it was built without -trimpath")
		}
	})

	t.Run("the checksums match", func(t *testing.T) {
		out := inFolder(built(t, "dist"), "sha256sum").run(t, "--check", "SHA256SUMS")
		if !bytes.Contains(out, []byte(version+"_"+runtime.GOARCH+".deb: OK")) || bytes.Contains(out, []byte("engines")) {
			t.Errorf("%s", out)
		}
	})

	t.Run("the default configuration is valid with no engine installed", func(t *testing.T) {
		inFolder(deb, "PIWWBENCH_HOME="+t.TempDir(), program).run(t, "serve", "--check", "--config", "etc/piwwbench/piwwbench.yml")
	})

	t.Run("they hold no engine or model", func(t *testing.T) {
		ours := regexp.MustCompile(`(^|/)(_?piwwbench(\.(service|yml|bash|zsh|fish))?|LICENSE|copyright|THIRD-PARTY-NOTICES|README\.md|docs/[\w-]+\.(md|png)|plugins/\w+\.py)$`)
		for _, dir := range []string{deb, tarball} {
			eachFile(t, dir, func(name string, _ []byte) {
				if !ours.MatchString(name) {
					t.Errorf("%s is not known to be redistributable", name)
				}
			})
		}
		eachFile(t, engineHome, func(name string, content []byte) {
			// A stretch with so many different bytes cannot be there by chance.
			stretch := content[len(content)/2:][:min(256, len(content)/2)]
			if len(slices.Compact(slices.Sorted(slices.Values(stretch)))) > 100 && bytes.Contains(linked, stretch) {
				t.Errorf("the program embeds %s", name)
			}
		})
	})

	t.Run("every linked module has its notice", func(t *testing.T) {
		notices, err := os.ReadFile(deb + "/usr/share/doc/piwwbench/THIRD-PARTY-NOTICES")
		must.OK(t, err)
		modules := regexp.MustCompile(`\tdep\t(\S+)\t(\S+)`).FindAllSubmatch(binary{"go", "version", "-m"}.run(t, program), -1)
		if len(modules) == 0 {
			t.Fatal("the program names no module")
		}
		for _, m := range modules {
			if !bytes.Contains(notices, fmt.Appendf(nil, "== %s %s: ", m[1], m[2])) {
				t.Errorf("%s has no notice", m[1])
			}
		}
	})

	t.Run("the engines need none of the system's libraries", func(t *testing.T) {
		// An empty file hides the system's library of its name.
		hidden := t.TempDir()
		for _, name := range []string{"pocketsphinx.so.3", "sphinxbase.so.3", "blas.so.3", "lapack.so.3", "atlas.so.3", "openblas.so.0", "gfortran.so.5", "quadmath.so.0"} {
			writeFile(t, hidden+"/lib"+name, "")
		}
		bare := inFolder(hidden, "LD_LIBRARY_PATH="+hidden, "PIWWBENCH_HOME="+engineHome, program)
		for _, engine := range []string{"pocketsphinx", "snowboy", "porcupine"} {
			args := []string{"detect", "--json", "--pad", "1s", "--keyword", "alexa", "--engine", engine, testenv.Data(t, "data/keywords/alexa/0.flac"), testenv.Data(t, "data/keywords/alexa/1.flac")}
			want := decode[detect.Result](t, native(t).nicely().run(t, args...))
			if !slices.ContainsFunc(want, func(r detect.Result) bool { return len(r.Detections) > 0 }) {
				t.Fatalf("%s detects nothing, so there is nothing to compare", engine)
			}
			if diff := cmp.Diff(want, decode[detect.Result](t, bare.run(t, args...))); diff != "" {
				t.Errorf("%s: %s", engine, diff)
			}
		}
	})
}

func TestBenchFromAClone(t *testing.T) {
	t.Parallel()
	// Go's cache knows a package by its folder, so the same one each time compiles only what changed.
	cache, err := os.UserCacheDir()
	must.OK(t, err)
	clone := filepath.Join(cache, "piwwbench", fmt.Sprintf("clone-%.4x", sha256.Sum256([]byte(testenv.Root()))))
	must.OK(t, os.RemoveAll(clone))
	binary{"git", "clone", "--quiet", "--depth=1"}.run(t, "file://"+testenv.Root(), clone)
	binary{"make", "-C", clone}.nicely().run(t, "build")

	program := filepath.Join(t.TempDir(), "piwwbench")
	binary{"install"}.run(t, clone+"/bin/piwwbench", program)
	must.OK(t, os.RemoveAll(clone))
	wantFirstBench(t, program)
}

func TestPackageVersionsIncrease(t *testing.T) {
	t.Parallel()
	dir, day, last := t.TempDir(), 0, "0~"
	git := func(args ...string) {
		day++
		inFolder(dir, "GIT_CONFIG_GLOBAL=/dev/null", fmt.Sprintf("GIT_COMMITTER_DATE=2020-01-%02dT00:00Z", day),
			"git", "-c", "user.name=test", "-c", "user.email=test@example.invalid").run(t, args...)
	}
	script := inFolder(dir, filepath.Join(testenv.Root(), "cross/version.sh"))
	want := func(pattern string) {
		t.Helper()
		version := strings.TrimSpace(string(script.run(t)))
		if !regexp.MustCompile("^" + pattern + "$").MatchString(version) {
			t.Errorf("%s does not match %s", version, pattern)
		}
		binary{"dpkg", "--compare-versions"}.run(t, version, "gt", last)
		last = version
	}
	git("init")
	writeFile(t, dir+"/a file", "one")
	git("add", ".")
	git("commit", "-m", "one")
	want(`0\.0\.0\+git20200103000000\.\w+`)
	writeFile(t, dir+"/a file", "two")
	want(`0\.0\.0\+git20200103000000\.\w+\+dirty\d{14}`)
	git("commit", "-am", "two")
	want(`0\.0\.0\+git20200104000000\.\w+`)
	git("tag", "v1.0.0-rc1")
	want(`1\.0\.0~rc1`)
	git("commit", "--allow-empty", "-m", "three")
	want(`1\.0\.0~rc1\+git\d{14}\.\w+`)
	git("tag", "v1.0.0")
	want(`1\.0\.0`)
	script.wantRefusal(t, "no Debian version", "latest")
}
