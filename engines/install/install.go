// Package install puts third-party engines in place under piwwbench's home.
//
// An engine is assembled in a staging folder from files with pinned hashes, and
// then swapped in whole, so a failed or interrupted install changes nothing.
package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/piwwbench/piwwbench/internal/disk"
)

// Options say where an engine goes and where its files come from.
type Options struct {
	Home string
	// Arch is a GOARCH or Debian architecture. It is this binary's when empty.
	Arch string
	// From is a folder that holds the downloads. When it is set, the network is not used.
	From string
	Log  *slog.Logger
}

// A Recipe says how to install one engine, or a runtime that an engine loads. It lives in the engine's folder.
type Recipe struct {
	// Assemble fills the job's stage.
	Assemble func(context.Context, *Job) error
	// NPM is the package that it cannot do without, if there is one.
	NPM *Download
	// Needs lists the Debian packages that this machine lacks to build it for an architecture, and to run it. It is optional.
	Needs func(arch string) (tools, libraries []string)
	// Unavailable gives the reason for each architecture that it cannot be had for.
	Unavailable map[string]string
	// Licence is set for a runtime, which has no engine's definition to say it.
	Licence string
}

var recipes = map[string]Recipe{}

// Register adds a recipe. Call it from init.
func Register(name string, r Recipe) { recipes[name] = r }

// RuntimeLicence is empty unless the name is that of a runtime.
func RuntimeLicence(name string) string { return recipes[name].Licence }

// Names lists the engines and runtimes that have something to install.
func Names() []string { return slices.Sorted(maps.Keys(recipes)) }

// Arch returns the GOARCH for any usual name of a supported architecture.
func Arch(name string) (string, error) {
	switch cmp.Or(strings.TrimPrefix(name, "linux/"), runtime.GOARCH) {
	case "amd64", "x86_64", "x86-64":
		return "amd64", nil
	case "arm64", "aarch64":
		return "arm64", nil
	case "arm", "armhf", "armv7", "armv7l":
		return "arm", nil
	}
	return "", fmt.Errorf("cannot install for %q: choose amd64, arm64 or arm", name)
}

// A Job is one install under way.
type Job struct {
	Options
	// Stage becomes the engine's folder, and Scratch is thrown away.
	Stage, Scratch string
	// Lacks is set by a recipe that has staged enough to be of use, but not everything. The stage is installed, and this is the error.
	Lacks error
}

// Engine installs one engine, or replaces its files, and returns its folder. Other files in that folder stay.
func Engine(ctx context.Context, name string, opts Options) (dir string, err error) {
	r, known := recipes[name]
	if !known {
		return "", fmt.Errorf("cannot install %q: choose from %s", name, strings.Join(Names(), ", "))
	}
	if opts.Arch, err = Arch(opts.Arch); err != nil {
		return "", err
	}
	if reason := r.Unavailable[opts.Arch]; reason != "" {
		return "", errors.New(reason)
	}
	if err := checkTools(name, opts); err != nil {
		return "", err
	}
	opts.Log = cmp.Or(opts.Log, slog.New(slog.DiscardHandler))
	dir = disk.EngineDirFor(opts.Home, opts.Arch, name)
	held, err := lock(filepath.Dir(dir), opts.Log)
	if err != nil {
		return "", unwritable(err)
	}
	defer held.Close()

	// One fixed name, so that what a killed install left is cleared by the next.
	work := filepath.Join(filepath.Dir(dir), ".installing")
	j := &Job{Options: opts, Stage: filepath.Join(work, "stage"), Scratch: filepath.Join(work, "scratch")}
	if err := errors.Join(os.RemoveAll(work), os.MkdirAll(j.Stage, 0o755), os.MkdirAll(j.Scratch, 0o755)); err != nil {
		return "", unwritable(err)
	}
	defer os.RemoveAll(work)
	if err := r.Assemble(ctx, j); err != nil {
		return "", cmp.Or(ctx.Err(), err)
	}
	if err := carryOver(dir, j.Stage); err != nil {
		return "", fmt.Errorf("keeping the other files in %s: %w", dir, err)
	}
	if err := swap(j.Stage, dir); err != nil {
		return "", err
	}
	return dir, j.Lacks
}

func unwritable(err error) error {
	return fmt.Errorf("%w; install as the folder's owner, or set PIWWBENCH_HOME to one that you can write to", err)
}

// lock makes a folder, and keeps other installs out of it until the lock is closed.
func lock(dir string, log *slog.Logger) (disk.Lock, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return disk.Lock{}, err
	}
	held, err := disk.TryLock(dir)
	if errors.Is(err, disk.ErrLocked) {
		log.Info("waiting for another install to finish")
		return disk.AwaitLock(dir)
	}
	return held, err
}

// carryOver gives the stage each file of the installed folder that it lacks. Engines
// find models by their names, so users put their own there.
func carryOver(dir, stage string) error {
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return fs.WalkDir(os.DirFS(dir), ".", func(name string, d fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		from, to := filepath.Join(dir, name), filepath.Join(stage, name)
		if d.IsDir() {
			return os.MkdirAll(to, 0o755)
		}
		if _, err := os.Lstat(to); err == nil {
			return nil
		}
		if d.Type() == fs.ModeSymlink {
			target, err := os.Readlink(from)
			if err != nil {
				return err
			}
			return os.Symlink(target, to)
		}
		// A hard link keeps the file's owner and mode, but not every file system has them.
		if err := os.Link(from, to); err == nil || !d.Type().IsRegular() {
			return err
		}
		return disk.Copy(to, from)
	})
}

func swap(stage, dir string) error {
	if unix.Renameat2(unix.AT_FDCWD, stage, unix.AT_FDCWD, dir, unix.RENAME_EXCHANGE) == nil {
		return nil
	}
	// Nothing is installed yet, or the file system cannot exchange.
	if err := os.Rename(dir, stage+".old"); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.Rename(stage, dir)
}
