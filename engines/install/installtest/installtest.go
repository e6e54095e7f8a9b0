// Package installtest tests recipes on downloads that the test makes up.
package installtest

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/piwwbench/piwwbench/engines/install"
	"github.com/piwwbench/piwwbench/internal/disk"
	"github.com/piwwbench/piwwbench/internal/test/must"
)

// WantError tries an install that must fail.
func WantError(t *testing.T, name string, opts install.Options, want string) {
	t.Helper()
	if _, err := install.Engine(t.Context(), name, opts); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("%s %+v: got %v, want %q", name, opts, err, want)
	}
}

// Folder makes a folder of executable files.
func Folder(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		must.OK(t, disk.Create(filepath.Join(dir, name), strings.NewReader(content)))
		must.OK(t, os.Chmod(filepath.Join(dir, name), 0o755))
	}
	return dir
}

// Contents reads every file below a folder.
func Contents(t *testing.T, dir string) map[string]string {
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

// Pin makes content the download's pinned content, and leaves it nowhere to be fetched from.
func Pin(t *testing.T, d *install.Download, content string) {
	old := *d
	t.Cleanup(func() { *d = old })
	d.SHA256, d.URL = fmt.Sprintf("%x", sha256.Sum256([]byte(content))), ""
	t.Setenv("PATH", t.TempDir())
}

// Pack pins an npm package in which each file holds its own name.
func Pack(t *testing.T, d *install.Download, names ...string) string {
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
	Pin(t, d, b.String())
	return b.String()
}
