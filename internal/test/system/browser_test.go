//go:build system

package system

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
)

type tab struct {
	t   *testing.T
	ctx context.Context
}

func browse(t *testing.T, url string) tab {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(testenv.Program(t, "chromium")),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.WSURLReadTimeout(2*time.Minute))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, closeBrowser := chromedp.NewExecAllocator(t.Context(), options...)
	t.Cleanup(closeBrowser)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)
	p := tab{t, ctx}
	p.do(chromedp.Navigate(url))
	return p
}

func (p tab) do(steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	if err := chromedp.Do(p.ctx, steps...); err != nil {
		p.t.Fatal(err)
	}
}

func evaluate[T any](p tab, expression string) T {
	p.t.Helper()
	v, err := chromedp.Run(p.ctx, chromedp.Evaluate[T](expression))
	if err != nil {
		p.t.Fatal(err)
	}
	return v
}

func (p tab) wantText(texts ...string) {
	p.t.Helper()
	shown := evaluate[string](p, "document.body.innerText")
	for _, want := range texts {
		if !strings.Contains(shown, want) {
			p.t.Errorf("the page does not show %q:\n%s", want, shown)
		}
	}
}

var widths = []int64{1280, 360}

// photograph keeps screenshots in $PIWWBENCH_TEST_SCREENSHOTS, if that is set.
func (p tab) photograph(name string) {
	dir := os.Getenv("PIWWBENCH_TEST_SCREENSHOTS")
	if dir == "" {
		return
	}
	must.OK(p.t, os.MkdirAll(dir, 0o755))
	for _, width := range widths {
		p.do(chromedp.EmulateViewport(width, 800))
		image, err := chromedp.Run(p.ctx, chromedp.FullScreenshot(100))
		must.OK(p.t, err)
		writeFile(p.t, filepath.Join(dir, fmt.Sprintf("%s-%d.png", name, width)), string(image))
	}
}

// fits checks that the page needs no sideways scrolling on a desktop or a phone.
func (p tab) fits() {
	p.t.Helper()
	for _, width := range widths {
		p.do(chromedp.EmulateViewport(width, 800))
		if got := evaluate[int64](p, "document.documentElement.scrollWidth"); got > width {
			p.t.Errorf("the page is %d wide in a window of %d", got, width)
		}
	}
}

// open goes to a page that must load nothing else, run nothing, and leave the console empty.
// It unfolds the page, and then calls use, which is under the same rules.
func (p tab) open(path string, use func()) {
	p.t.Helper()
	ctx, stop := context.WithCancel(p.ctx)
	defer stop()
	messages, requests := chromedp.Console(ctx), chromedp.Events(ctx, network.RequestWillBeSent)
	p.do(chromedp.Navigate("file://" + path))
	p.fits()
	evaluate[int](p, `[...document.querySelectorAll("details")].map(d => d.open = true).length`)
	p.fits()
	use()
	if n := evaluate[int](p, `document.images.length + document.scripts.length`); n != 0 {
		p.t.Errorf("the page has %d images or scripts", n)
	}

	// Both streams are in order, so a last event of our own shows that nothing is still to come.
	const end = "data:text/plain,end"
	evaluate[bool](p, `console.log("`+end+`"), true`)
	for m, err := range messages {
		must.OK(p.t, err)
		if m.Text == end {
			break
		}
		p.t.Errorf("in the console: %.300s", m.Text)
	}
	p.do(chromedp.Navigate(end))
	for r, err := range requests {
		must.OK(p.t, err)
		if url := r.Request.URL; url == end {
			break
		} else if url != "file://"+path && !strings.HasPrefix(url, "data:") {
			p.t.Errorf("the page asks for %s", url)
		}
	}
}
