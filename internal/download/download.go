// Package download fetches a file over HTTP, and takes up where it left off.
package download

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/piwwbench/piwwbench/internal/version"
)

const (
	// retries is how often in a row a download may fail without getting further.
	retries = 5
	// The bytes so far lie beside the file to be, with a note of the version that they are of.
	partSuffix, versionSuffix = ".part", ".version"
)

// Tests shorten these.
var (
	stallLimit = 20 * time.Second
	firstPause = 500 * time.Millisecond
)

// userAgent names the program, since some publishers refuse Go's default.
var userAgent = "piwwbench/" + version.String() + " (+https://github.com/piwwbench/piwwbench)"

var client = &http.Client{Transport: &http.Transport{
	Proxy:              http.ProxyFromEnvironment,
	DialContext:        (&net.Dialer{Timeout: 5 * time.Second}).DialContext,
	IdleConnTimeout:    time.Minute,
	DisableCompression: true, // ranges count the bytes as they are sent
}}

// A Request names a file and where it goes. Only one may be at work on a path.
type Request struct {
	URL, Path string
	// Limit is the most bytes that the file may have.
	Limit int64
	// Log, if set, hears of retries.
	Log *slog.Logger
	// Progress, if set, is told how many bytes are on disk.
	Progress func(have int64)
}

// Have is how many bytes of a download, finished or not, are on disk.
func Have(path string) int64 { return max(size(path), size(path+partSuffix)) }

func size(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.Size()
}

// Get makes r.Path appear once it is whole. After an error, what has arrived
// stays for the next call. A server that cannot be reached at first is not tried twice.
func Get(ctx context.Context, r Request) error {
	t := transfer{Request: r, patience: stallLimit}
	furthest, failures := size(r.Path+partSuffix), 0
	for {
		err := t.attempt(ctx)
		if err == nil {
			_ = os.Remove(r.Path + versionSuffix)
			return os.Rename(r.Path+partSuffix, r.Path)
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		_, onDisk := errors.AsType[*fs.PathError](err)
		if _, isFinal := errors.AsType[final](err); isFinal || onDisk || !t.reached {
			return err
		}
		if have := size(r.Path + partSuffix); have > furthest {
			furthest, failures = have, 0
		}
		if failures == retries {
			return fmt.Errorf("%w; gave up after %d more tries", err, retries)
		}
		pause := firstPause << failures
		if refused, ok := errors.AsType[busy](err); ok {
			pause = max(pause, refused.wait)
		}
		if r.Log != nil {
			r.Log.Warn("trying again", "in", pause, "error", err)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
			failures++
		}
	}
}

var errStalled = errors.New("the server sent nothing for too long")

// A final error is one that another try would meet again.
type final struct{ error }

type transfer struct {
	Request
	// reached is whether the server has ever answered, or kept a connection waiting.
	reached bool
	// patience is how long a reply may take to begin. It grows for a server that is slow to find its file.
	patience time.Duration
}

func (t *transfer) attempt(ctx context.Context) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(t.patience, func() { cancel(errStalled) })
	defer watchdog.Stop()

	request, err := http.NewRequestWithContext(ctx, http.MethodGet, t.URL, nil)
	if err != nil {
		return err
	}
	request.Header.Set("User-Agent", userAgent)
	have, version := t.kept()
	if have > 0 {
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-", have))
		request.Header.Set("If-Range", version)
	}
	response, err := client.Do(request)
	if err != nil && errors.Is(context.Cause(ctx), errStalled) {
		t.reached = true // a dial gives up sooner
		t.patience = min(2*t.patience, 4*stallLimit)
	}
	if err != nil {
		return err
	}
	defer response.Body.Close()
	t.reached = true
	if err := t.receive(response, have, version, watchdog); err != nil {
		return fmt.Errorf("%s: %w", request.URL.Redacted(), err)
	}
	return nil
}

// kept returns no bytes unless the server can be asked whether its file is still the same.
func (t *transfer) kept() (have int64, version string) {
	note, _ := os.ReadFile(t.Path + versionSuffix)
	if version, ok := strings.CutPrefix(string(note), t.URL+"\n"); ok && version != "" {
		return size(t.Path + partSuffix), version
	}
	return 0, ""
}

// versionOf is a value for If-Range, which takes no weak tag.
func versionOf(h http.Header) string {
	if tag := h.Get("ETag"); strings.HasPrefix(tag, `"`) {
		return tag
	}
	return h.Get("Last-Modified")
}

func (t *transfer) receive(response *http.Response, have int64, version string, watchdog *time.Timer) error {
	total, span := response.ContentLength, response.Header.Get("Content-Range")
	startAgain := func(why string) error {
		return errors.Join(errors.New(why), os.Remove(t.Path+versionSuffix))
	}
	mode := os.O_APPEND
	switch code := response.StatusCode; {
	case code == http.StatusOK:
		have, version, mode = 0, versionOf(response.Header), os.O_TRUNC
	case code == http.StatusPartialContent && have > 0:
		var first, last int64
		if _, err := fmt.Sscanf(span, "bytes %d-%d/%d", &first, &last, &total); err != nil || first != have {
			return startAgain("the server sent another range than was asked for")
		}
		// Some servers honour Range and ignore If-Range.
		if cmp.Or(versionOf(response.Header), version) != version {
			return startAgain("the file has changed on the server")
		}
	case code == http.StatusRequestedRangeNotSatisfiable && have > 0:
		if span == fmt.Sprintf("bytes */%d", have) {
			return nil
		}
		return startAgain("the file has changed on the server")
	case code >= 500 || code == http.StatusTooManyRequests || code == http.StatusRequestTimeout:
		return refusal(response)
	default:
		return final{errors.New(statusOf(code))}
	}
	if total > t.Limit {
		return t.tooLarge()
	}
	f, err := os.OpenFile(t.Path+partSuffix, os.O_WRONLY|os.O_CREATE|mode, 0o644)
	if err != nil {
		return err
	}
	defer f.Close()
	if err := os.WriteFile(t.Path+versionSuffix, []byte(t.URL+"\n"+version), 0o600); err != nil {
		return err
	}
	for buf := make([]byte, 256<<10); ; {
		// A slow card is not a stalled server, so only reading is timed.
		watchdog.Reset(stallLimit)
		n, readErr := response.Body.Read(buf)
		watchdog.Stop()
		if have += int64(n); have > t.Limit {
			return t.tooLarge()
		}
		if _, err := f.Write(buf[:n]); err != nil {
			return err
		}
		if t.Progress != nil {
			t.Progress(have)
		}
		switch {
		case readErr == nil:
		case !errors.Is(readErr, io.EOF):
			return readErr
		case have < total:
			return io.ErrUnexpectedEOF
		default:
			return f.Sync()
		}
	}
}

// statusOf leaves out the server's own wording, which could act on a terminal.
func statusOf(code int) string { return fmt.Sprintf("%d %s", code, http.StatusText(code)) }

func (t *transfer) tooLarge() error {
	_ = os.Remove(t.Path + partSuffix)
	_ = os.Remove(t.Path + versionSuffix)
	return final{fmt.Errorf("the file is over the limit of %s", humanize.Bytes(uint64(t.Limit)))}
}

// longestWait is the most that a server may ask for. Beyond it, the user had better come back later.
const longestWait = 15 * time.Minute

// A busy error is a refusal that the server expects to last for a time.
type busy struct {
	error
	wait time.Duration
}

// refusal is the error for a status that may pass.
func refusal(response *http.Response) error {
	status := statusOf(response.StatusCode)
	wait := retryAfter(response.Header)
	if wait > longestWait {
		return final{fmt.Errorf("%s, and the server asks for a wait of %v", status, wait)}
	}
	return busy{errors.New(status), wait}
}

// retryAfter is how long the server asks to be left alone. It is not positive if the server does not say.
func retryAfter(h http.Header) time.Duration {
	value := h.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil || errors.Is(err, strconv.ErrRange) {
		return time.Duration(seconds) * time.Second
	}
	until, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	// The server's own clock comes first, since a Pi's may be wrong.
	if now, err := http.ParseTime(h.Get("Date")); err == nil {
		return until.Sub(now)
	}
	return time.Until(until).Round(time.Second)
}
