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

func rough(d time.Duration) string {
	switch {
	case d >= 2*time.Hour:
		return fmt.Sprintf("%.1f hours", d.Hours())
	case d >= 2*time.Minute:
		return fmt.Sprintf("%.0f minutes", d.Minutes())
	}
	return fmt.Sprintf("%.0f s", max(1, d.Seconds()))
}

// Clear takes the bar off the screen until the next call of Progress.
func (c *Console) Clear() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.bar != nil {
		_ = c.bar.Clear()
	}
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
	parts := []string{r.Message}
	r.AddAttrs(h.attrs...)
	r.Attrs(func(a slog.Attr) bool {
		if value := plain.Text(a.Value.String()); a.Value.Kind() == slog.KindString || a.Value.Kind() == slog.KindAny {
			parts = append(parts, value)
		} else {
			parts = append(parts, value+" "+strings.ReplaceAll(a.Key, "_", " "))
		}
		return true
	})
	h.console.Clear()
	_, err := fmt.Fprintln(h.console.out, strings.Join(parts, ": "))
	return err
}
