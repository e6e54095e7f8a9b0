package install

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/piwwbench/piwwbench/internal/disk"
	"github.com/piwwbench/piwwbench/internal/download"
	"github.com/piwwbench/piwwbench/internal/native"
)

const largestDownload = 256 << 20

// A Download is a file from an engine's makers, in an npm package, in a wheel or at a URL.
type Download struct {
	File, SHA256, NPM, URL string
	// Wheel marks a Python package, which pip finds by what its File's name says.
	Wheel bool
	// Folder is where in the engine's folder [Job.Place] puts it.
	Folder string
}

// Under gives downloads their address and their folder.
func Under(address, folder string, files []Download) []Download {
	for i := range files {
		files[i].URL = address + files[i].File
		files[i].Folder = folder
	}
	return files
}

// Obtain returns the path of a verified copy of each download. Its error names
// all that are not at hand, so that one trip to another machine does.
func (j *Job) Obtain(ctx context.Context, downloads ...Download) ([]string, error) {
	paths := make([]string, len(downloads))
	for i, d := range downloads {
		var err error
		if paths[i], err = j.obtain(ctx, d); err != nil {
			return nil, j.alsoMissing(err, downloads[i+1:])
		}
	}
	return paths, nil
}

// Place obtains downloads, and copies them into the stage.
func (j *Job) Place(ctx context.Context, downloads ...Download) error {
	paths, err := j.Obtain(ctx, downloads...)
	for i := 0; i < len(paths) && err == nil; i++ {
		err = disk.Copy(filepath.Join(j.Stage, downloads[i].Folder, downloads[i].File), paths[i])
	}
	return err
}

// Unpack obtains a package or an archive, and copies files out of it. destination gets each
// file's path within the package, and returns where it goes, or "" to leave it.
func (j *Job) Unpack(ctx context.Context, d Download, destination func(name string) string) error {
	path, err := j.obtain(ctx, d)
	if err != nil {
		return err
	}
	archive, err := os.Open(path)
	if err != nil {
		return err
	}
	defer archive.Close()
	info, err := archive.Stat()
	if err != nil {
		return err
	}
	u := download.Unpacker{Limit: 8 * largestDownload, Place: func(name string) string { return destination(strings.TrimPrefix(name, "package/")) }}
	if err := u.Unpack(archive, path, info.Size()); err != nil {
		return fmt.Errorf("unpacking %s: %w", path, err)
	}
	return nil
}

// Cached reports whether an earlier install has left a good copy of a download.
func (d Download) Cached(home string) bool { return d.Verify(d.cachedIn(home)) == nil }

func (j *Job) obtain(ctx context.Context, d Download) (string, error) {
	if path, err := j.atHand(d); err == nil || j.From != "" {
		return path, err
	}
	j.Log.Info("downloading", "file", d.File)
	fresh := filepath.Join(j.Scratch, d.File)
	var err error
	switch {
	case d.NPM != "":
		// Without the limit on retries, a machine with no network waits over a minute.
		err = j.runClient(ctx, "npm", "npm", "pack", "--ignore-scripts", "--loglevel=error", "--fetch-retries=1", "--fetch-retry-mintimeout=1000", d.NPM)
	case d.Wheel:
		// Nothing in the wheel is run.
		err = j.runClient(ctx, "pip3", "python3-pip", append(d.pipArguments(), "--quiet", "--retries=1")...)
	default:
		err = download.Get(ctx, download.Request{URL: d.URL, Path: fresh, Limit: largestDownload, Log: j.Log})
	}
	if err != nil {
		return "", fmt.Errorf("%w\nTo install offline, %s on another machine and pass its folder with --from", err, d.howToGet())
	}
	if err := d.Verify(fresh); err != nil {
		return "", err
	}
	cached := d.cachedIn(j.Home)
	if err := os.MkdirAll(filepath.Dir(cached), 0o755); err != nil {
		return "", err
	}
	return cached, os.Rename(fresh, cached)
}

// atHand finds a verified copy without the network: in From if that is set, and else in the cache.
func (j *Job) atHand(d Download) (string, error) {
	if j.From != "" {
		return d.findIn(j.From)
	}
	cached := d.cachedIn(j.Home)
	return cached, d.Verify(cached)
}

func (j *Job) alsoMissing(err error, others []Download) error {
	var steps strings.Builder
	for _, d := range others {
		if _, missing := j.atHand(d); missing != nil {
			steps.WriteString("\n  " + d.howToGet())
		}
	}
	if steps.Len() == 0 {
		return err
	}
	return fmt.Errorf("%w\nIt needs these too. Keep files of one name in different subfolders.%s", err, &steps)
}

// cachedIn is where a download is kept. The generations of a model share their file names.
func (d Download) cachedIn(home string) string {
	if d.NPM != "" {
		return filepath.Join(home, "downloads", d.File)
	}
	return filepath.Join(home, "downloads", d.SHA256[:12], d.File)
}

func (d Download) howToGet() string {
	if d.NPM != "" {
		return fmt.Sprintf("run \"npm pack %s\"", d.NPM)
	}
	if d.Wheel {
		return fmt.Sprintf("run \"pip3 %s\"", strings.Join(d.pipArguments(), " "))
	}
	return "download " + d.URL
}

// Verify checks a file against the pinned hash.
func (d Download) Verify(path string) error {
	sum, err := disk.Digest(path)
	if err == nil && sum != d.SHA256 {
		err = fmt.Errorf("%s has sha256 %s, not the pinned %s", path, sum, d.SHA256)
	}
	return err
}

// findIn looks through a folder tree, which may hold several files of the name.
func (d Download) findIn(dir string) (string, error) {
	if _, err := os.Stat(dir); err != nil {
		return "", err
	}
	found, err := "", fmt.Errorf("no %s in %s: %s to get it", d.File, dir, d.howToGet())
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, _ error) error {
		if filepath.Base(name) == d.File {
			if err = d.Verify(filepath.Join(dir, name)); err == nil {
				found = filepath.Join(dir, name)
				return fs.SkipAll
			}
		}
		return nil
	})
	return found, err
}

// pipArguments reads a wheel's name, which is PACKAGE-VERSION-PYTHON-ABI-PLATFORM.whl.
func (d Download) pipArguments() []string {
	parts := strings.Split(strings.TrimSuffix(d.File, ".whl"), "-")
	return []string{"download", "--no-deps", "--only-binary=:all:", "--platform=" + parts[4], parts[0] + "==" + parts[1]}
}

// runClient downloads with the user's own npm or pip, so that their registry and proxy settings apply.
func (j *Job) runClient(ctx context.Context, program, debianPackage string, args ...string) error {
	if !OnPath(program) {
		return fmt.Errorf("%s is missing; %s", program, native.InstallAdvice(debianPackage))
	}
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = j.Scratch
	return Run(cmd)
}

// Run puts what a program printed into its error.
func Run(cmd *exec.Cmd) error {
	cmd.WaitDelay = time.Second
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd.Args[0], err, strings.TrimSpace(string(out)))
	}
	return nil
}
