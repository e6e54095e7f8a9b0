package catalog

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"golang.org/x/sys/unix"

	"github.com/piwwbench/piwwbench/internal/disk"
	"github.com/piwwbench/piwwbench/internal/download"
)

// Options say where datasets come from and go to.
type Options struct {
	Home string
	// To is the folder that gets a folder for each dataset. It is under Home when empty.
	To string
	// From is a folder, and Mirror an address, that has the publishers' archives under their own names.
	From, Mirror string
	// NoVerify accepts an archive whose checksum is not the pinned one.
	NoVerify bool
	Log      *slog.Logger
	// Progress is told the share that is done of the step last logged, and the time left if known.
	Progress func(share float64, left time.Duration)
}

// Check reports options that cannot work.
func (o Options) Check() error {
	if o.From != "" && o.Mirror != "" {
		return errors.New("give --from or --mirror, not both")
	}
	if u, err := url.Parse(o.Mirror); o.Mirror != "" && (err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" || u.RawQuery+u.Fragment != "") {
		return fmt.Errorf("--mirror %q is not the http or https address of a folder", o.Mirror)
	}
	if _, err := os.ReadDir(o.From); o.From != "" && err != nil {
		return fmt.Errorf("--from: %w", err)
	}
	if info, err := os.Stat(o.To); err == nil && !info.IsDir() {
		return fmt.Errorf("--to: %s is not a folder", o.To)
	}
	return nil
}

type getter struct {
	Options
	// work is beside the datasets, so that a finished one is moved in one step.
	work string
}

// Get installs the datasets that are not yet there, and calls done for each
// as it is ready. A dataset appears whole or not at all. After an error the
// downloads are kept, and another call goes on from them.
func Get(ctx context.Context, entries []Entry, o Options, done func(Entry, Copy)) (err error) {
	if o.To, err = filepath.Abs(cmp.Or(o.To, disk.DatasetsDir(o.Home))); err != nil {
		return err
	}
	if err := os.MkdirAll(o.To, 0o755); err != nil {
		return err
	}
	lock, err := disk.TryLock(o.To)
	if errors.Is(err, disk.ErrLocked) {
		return fmt.Errorf("another \"data get\" is at work in %s", o.To)
	}
	if err != nil {
		return err
	}
	defer lock.Close()
	g := getter{o, filepath.Join(o.To, ".downloads")}
	// A killed run may have left this, and its room counts as free.
	if err := os.RemoveAll(g.staging()); err != nil {
		return err
	}
	defer func() { _ = os.Remove(g.work) }() // only if it is empty
	if err := rememberPlace(o.Home, o.To); err != nil {
		o.Log.Warn("\"piwwbench data\" will not list this folder", "error", err)
	}
	todo, err := g.missing(entries, done)
	if err != nil {
		return err
	}
	for _, e := range todo {
		o.Log.Info(fmt.Sprintf("%s is by %s. Licence: %s.", e.Name, e.Credit, e.Licence))
	}
	if err := g.checkRoom(todo); err != nil {
		return err
	}
	for i, e := range todo {
		c, err := g.install(ctx, e)
		if errors.Is(err, unix.ENOSPC) || errors.Is(err, unix.EDQUOT) {
			err = fmt.Errorf("%w\nMake room and run this again, and it goes on from what is in %s", err, g.work)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", e.Name, err)
		}
		for _, a := range e.archives {
			if !slices.ContainsFunc(todo[i+1:], func(later Entry) bool { return slices.Contains(later.archives, a) }) {
				_ = os.Remove(g.cached(a))
			}
		}
		done(e, c)
	}
	return nil
}

func (g getter) staging() string         { return filepath.Join(g.work, "unpacking") }
func (g getter) cached(a archive) string { return filepath.Join(g.work, a.file) }

// missing returns each entry that has to be installed, and calls done for the others.
func (g getter) missing(entries []Entry, done func(Entry, Copy)) (todo []Entry, err error) {
	seen := map[string]bool{}
	for _, e := range entries {
		if seen[e.Name] {
			continue
		}
		seen[e.Name] = true
		c, installed := e.copyIn(g.To)
		if installed {
			if err := c.whole(); err != nil {
				return nil, err
			}
			done(e, c)
			continue
		}
		// Rmdir takes away an empty folder and nothing else.
		if err := unix.Rmdir(c.Dir); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("%s is in the way (%w): move it, or name another folder with --to", c.Dir, err)
		}
		todo = append(todo, e)
	}
	return todo, nil
}

// checkRoom counts on a dataset's archives being removed before the next one's arrive.
func (g getter) checkRoom(todo []Entry) error {
	var unpacked, archives int64
	for _, e := range todo {
		var left int64
		for _, a := range e.archives {
			left += max(0, a.size-download.Have(g.cached(a)))
		}
		unpacked += e.Unpacked
		if g.From == "" {
			archives = max(archives, left)
		}
	}
	var disk unix.Statfs_t
	if err := unix.Statfs(g.To, &disk); err != nil {
		return fmt.Errorf("%s: %w", g.To, err)
	}
	// Some network file systems report no size at all.
	if need, free := uint64(unpacked+archives), disk.Bavail*uint64(disk.Bsize); need > free && disk.Blocks > 0 {
		return fmt.Errorf("this needs about %s in %s, which has %s free: make room, or name another disk with --to",
			humanize.Bytes(need), g.To, humanize.Bytes(free))
	}
	return nil
}

func (g getter) install(ctx context.Context, e Entry) (Copy, error) {
	c := Copy{Dir: filepath.Join(g.To, e.Name), Name: e.Name, Licence: e.Licence, Credit: e.Credit, Verified: true}
	if err := os.MkdirAll(g.staging(), 0o755); err != nil {
		return c, err
	}
	defer os.RemoveAll(g.staging())
	for _, a := range e.archives {
		if err := g.add(ctx, e, a, &c); err != nil {
			return c, err
		}
	}
	receipt, err := json.MarshalIndent(c, "", "  ")
	if err != nil {
		return c, err
	}
	if err := disk.Create(filepath.Join(g.staging(), receiptName), bytes.NewReader(receipt)); err != nil {
		return c, err
	}
	return c, os.Rename(g.staging(), c.Dir)
}

// add obtains one archive and unpacks it.
func (g getter) add(ctx context.Context, e Entry, a archive, c *Copy) error {
	if g.From != "" {
		path := g.find(a)
		if path == "" {
			return fmt.Errorf("no %s in %s: download %s to get it", a.file, g.From, a.address())
		}
		return g.extract(ctx, e, a, path, c)
	}
	if _, err := os.Stat(g.cached(a)); err == nil {
		err := g.extract(ctx, e, a, g.cached(a), c)
		if _, bad := errors.AsType[badArchive](err); !bad {
			return err
		}
		g.Log.Warn("the earlier download is of no use", "file", a.file)
		if err := os.Remove(g.cached(a)); err != nil {
			return err
		}
	}
	address := a.address()
	if g.Mirror != "" {
		address = strings.TrimSuffix(g.Mirror, "/") + "/" + url.PathEscape(a.file)
	}
	progress := g.step("downloading", a, a.size)
	err := download.Get(ctx, download.Request{URL: address, Path: g.cached(a), Limit: limit(a.size), Log: g.Log, Progress: progress})
	if _, onDisk := errors.AsType[*fs.PathError](err); onDisk {
		return err
	} else if err != nil {
		return fmt.Errorf("%w\nRun this again to go on, or download %s elsewhere and pass its folder with --from", err, a.address())
	}
	return g.extract(ctx, e, a, g.cached(a), c)
}

// limit leaves room for an estimate to be wrong.
func limit(expected int64) int64 { return 2*expected + 1000*mb }

// find also knows the name under which a browser saves GitHub's archive.
func (g getter) find(a archive) string {
	for _, name := range []string{a.file, "wake-word-benchmark-" + a.file} {
		if info, err := os.Stat(filepath.Join(g.From, name)); err == nil && info.Mode().IsRegular() {
			return filepath.Join(g.From, name)
		}
	}
	return ""
}

// step logs the start of some work on an archive, and returns the function that shows its progress.
func (g getter) step(name string, a archive, size int64) func(at int64) {
	g.Log.Info(name, "file", a.file)
	var started, shown time.Time
	var first int64
	return func(at int64) {
		// The pace is that of this run, and not of the bytes that were there before it.
		if started.IsZero() || at < first {
			started, shown, first = time.Now(), time.Now(), at
		}
		if time.Since(shown) < time.Second/2 || at == first {
			return
		}
		shown = time.Now()
		left := float64(time.Since(started)) * float64(max(0, size-at)) / float64(at-first)
		g.Progress(min(1, float64(at)/float64(size)), time.Duration(min(left, float64(1000*time.Hour))))
	}
}
