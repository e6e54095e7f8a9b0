package install

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/piwwbench/piwwbench/internal/disk"
	web "github.com/piwwbench/piwwbench/internal/download"
	"github.com/piwwbench/piwwbench/internal/native"
)

const largestDownload = 256 << 20

// A download is a file from an engine's makers. It has an npm package or a URL.
type download struct {
	file   string
	sha256 string
	npm    string
	url    string
}

// obtain returns the path of a verified copy of the download.
func (j *job) obtain(ctx context.Context, d download) (string, error) {
	if path, err := j.atHand(d); err == nil || j.From != "" {
		return path, err
	}
	j.Log.Info("downloading", "file", d.file)
	fresh := filepath.Join(j.scratch, d.file)
	var err error
	if d.npm != "" {
		err = npmPack(ctx, d.npm, j.scratch)
	} else {
		err = web.Get(ctx, web.Request{URL: d.url, Path: fresh, Limit: largestDownload, Log: j.Log})
	}
	if err != nil {
		return "", fmt.Errorf("%w\nTo install offline, %s on another machine and pass its folder with --from", err, d.howToGet())
	}
	if err := d.verify(fresh); err != nil {
		return "", err
	}
	cached := d.cachedIn(j.Home)
	if err := os.MkdirAll(filepath.Dir(cached), 0o755); err != nil {
		return "", err
	}
	return cached, os.Rename(fresh, cached)
}

// atHand finds a verified copy without the network: in From if that is set, and else in the cache.
func (j *job) atHand(d download) (string, error) {
	if j.From != "" {
		return d.findIn(j.From)
	}
	cached := d.cachedIn(j.Home)
	return cached, d.verify(cached)
}

// alsoMissing adds to a failure the engine's other downloads that are not at hand, so that one trip to another machine does.
func (j *job) alsoMissing(err error, others []download) error {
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
func (d download) cachedIn(home string) string {
	if d.npm != "" {
		return filepath.Join(home, "downloads", d.file)
	}
	return filepath.Join(home, "downloads", d.sha256[:12], d.file)
}

func (d download) howToGet() string {
	if d.npm != "" {
		return fmt.Sprintf("run \"npm pack %s\"", d.npm)
	}
	return "download " + d.url
}

func (d download) verify(path string) error {
	sum, err := disk.Digest(path)
	if err == nil && sum != d.sha256 {
		err = fmt.Errorf("%s has sha256 %s, not the pinned %s", path, sum, d.sha256)
	}
	return err
}

// findIn looks through a folder tree, which may hold several files of the name.
func (d download) findIn(dir string) (string, error) {
	if _, err := os.Stat(dir); err != nil {
		return "", err
	}
	found, err := "", fmt.Errorf("no %s in %s: %s to get it", d.file, dir, d.howToGet())
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, _ error) error {
		if filepath.Base(name) == d.file {
			if err = d.verify(filepath.Join(dir, name)); err == nil {
				found = filepath.Join(dir, name)
				return fs.SkipAll
			}
		}
		return nil
	})
	return found, err
}

// npmPack uses the user's own client, so that their registry and proxy settings apply.
func npmPack(ctx context.Context, pkg, dir string) error {
	if !onPath("npm") {
		return errors.New("npm is missing; " + native.InstallAdvice("npm"))
	}
	// Without the limit on retries, a machine with no network waits over a minute.
	cmd := exec.CommandContext(ctx, "npm", "pack", "--ignore-scripts", "--loglevel=error", "--fetch-retries=1", "--fetch-retry-mintimeout=1000", pkg)
	cmd.Dir = dir
	return runProgram(cmd)
}

func runProgram(cmd *exec.Cmd) error {
	cmd.WaitDelay = time.Second
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd.Args[0], err, strings.TrimSpace(string(out)))
	}
	return nil
}
