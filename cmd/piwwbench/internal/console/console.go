// Package console shows a command's progress and log on standard error.
package console

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/piwwbench/piwwbench/internal/plain"
)

// A Console draws a progress bar on a terminal, and elsewhere writes a line now and then.
type Console struct {
	out      io.Writer
	terminal bool

	mu      sync.Mutex
	bar     *progressbar.ProgressBar
	written time.Time
}

// New returns a console that writes to f.
func New(f *os.File) *Console {
	return &Console{out: f, terminal: term.IsTerminal(int(f.Fd()))}
}

// Progress shows the share that is done. left is zero while it is unknown.
func (c *Console) Progress(share float64, left time.Duration) {
	const steps = 1000
	c.mu.Lock()
	defer c.mu.Unlock()
	text := "estimating the time left"
	if left > 0 {
		text = "about " + rough(left) + " left"
	}
	if !c.terminal {
		// The first estimate comes at once; after it, a line a minute.
		if left > 0 && time.Since(c.written) >= time.Minute {
			fmt.Fprintf(c.out, "%.0f%% done, %s\n", 100*share, text)
			c.written = time.Now()
		}
		return
	}
	if c.bar == nil {
		c.bar = progressbar.NewOptions(steps, progressbar.OptionSetWriter(c.out), progressbar.OptionSetWidth(30),
			progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(false), progressbar.OptionShowDescriptionAtLineEnd())
	}
	c.bar.Describe(text)
	_ = c.bar.Set(min(steps-1, int(share*steps)))
}

// Steady returns a function that shows the progress of work that goes at an even pace.
func (c *Console) Steady() func(share float64) {
	started := time.Now()
	return func(share float64) {
		var left time.Duration
		if share > 0 {
			left = time.Duration(float64(time.Since(started)) * (1 - share) / share)
		}
		c.Progress(share, left)
	}
}

// Meter draws a level from -60 to 0 dBFS, on a terminal only.
func (c *Console) Meter(rms, peak float64, clipping bool) {
	if !c.terminal {
		return
	}
	const width = 30
	cell := func(db float64) int { return min(width, max(0, int(width+db/2))) }
	bar := []rune(strings.Repeat("█", cell(rms)) + strings.Repeat(" ", width-cell(rms)))
	if at := cell(peak); at > cell(rms) {
		bar[at-1] = '│'
	}
	var note string
	if clipping {
		note = "  CLIPPING"
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	fmt.Fprintf(c.out, "%s[%s] %4.0f dBFS%s", eraseLine, string(bar), rms, note)
}

const eraseLine = "\r\x1b[K"

func rough(d time.Duration) string {
	switch {
	case d >= 2*time.Hour:
		return fmt.Sprintf("%.1f hours", d.Hours())
	case d >= 2*time.Minute:
		return fmt.Sprintf("%.0f minutes", d.Minutes())
	}
	return fmt.Sprintf("%.0f s", max(1, d.Seconds()))
}

// Clear takes the bar or the meter off the screen until it is next drawn.
func (c *Console) Clear() { c.Aside(func() {}) }

// Aside clears the bar, and keeps it away while write runs.
func (c *Console) Aside(write func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.terminal {
		fmt.Fprint(c.out, eraseLine)
	}
	write()
}

// Log returns a logger that writes one plain line for each record.
func (c *Console) Log() *slog.Logger { return slog.New(handler{console: c}) }

type handler struct {
	console *Console
	attrs   []slog.Attr
}

func (h handler) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelInfo }
func (h handler) WithGroup(string) slog.Handler                    { return h }

func (h handler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return handler{h.console, append(attrs, h.attrs...)}
}

func (h handler) Handle(_ context.Context, r slog.Record) error {
	parts := []string{plain.Text(r.Message)}
	r.AddAttrs(h.attrs...)
	r.Attrs(func(a slog.Attr) bool {
		if value := plain.Text(a.Value.String()); a.Value.Kind() == slog.KindString || a.Value.Kind() == slog.KindAny {
			parts = append(parts, value)
		} else {
			parts = append(parts, value+" "+strings.ReplaceAll(a.Key, "_", " "))
		}
		return true
	})
	h.console.Aside(func() { fmt.Fprintln(h.console.out, strings.Join(parts, ": ")) })
	return nil
}
