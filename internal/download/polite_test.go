package download

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestTheProgramIsNamed(t *testing.T) {
	r, _ := script(t, func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasPrefix(r.UserAgent(), "piwwbench/") {
			w.WriteHeader(http.StatusForbidden)
		}
		fmt.Fprint(w, content)
	})
	wantFile(t, r, content)
}

func TestASlowFirstReplyIsTriedAgain(t *testing.T) {
	defer func(old time.Duration) { stallLimit = old }(stallLimit)
	stallLimit = 200 * time.Millisecond
	silent := func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }
	r, _ := script(t, silent, serve(`"a"`, content))
	wantFile(t, r, content)
}

// inProcess is a server without a socket, so that it can run on a fake clock.
type inProcess http.HandlerFunc

func (h inProcess) RoundTrip(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	h(w, r)
	if err := r.Context().Err(); err != nil {
		return nil, err
	}
	return w.Result(), nil
}

func onAFakeClock(t *testing.T, h inProcess, test func(*testing.T, Request)) {
	defer func(old *http.Client) { client = old }(client)
	client = &http.Client{Transport: h}
	r := Request{URL: "http://server.invalid/file", Path: filepath.Join(t.TempDir(), "file"), Limit: 100}
	synctest.Test(t, func(t *testing.T) { test(t, r) })
}

func TestAServerThatIsAlwaysSlowGetsLonger(t *testing.T) {
	slow := func(w http.ResponseWriter, _ *http.Request) {
		time.Sleep(time.Minute)
		_, _ = io.WriteString(w, content)
	}
	onAFakeClock(t, slow, func(t *testing.T, r Request) { wantFile(t, r, content) })
}

func TestRetryAfter(t *testing.T) {
	const date = "Wed, 01 Jan 2020 00:00:00 GMT" // a Pi's clock may be far from the server's
	for _, c := range []struct {
		code    int
		after   string
		wait    time.Duration
		failure string
	}{
		{code: 429, after: "60", wait: time.Minute},
		{code: 503, after: "Wed, 01 Jan 2020 00:02:00 GMT", wait: 2 * time.Minute},
		{code: 429, after: "soon", wait: firstPause},
		{code: 429, after: "-5", wait: firstPause},
		{code: 429, after: "7200", failure: "asks for a wait of 2h0m0s"},
		{code: 429, after: "99999999999999999999", failure: "asks for a wait"},
	} {
		refused := false
		busyOnce := func(w http.ResponseWriter, _ *http.Request) {
			if !refused {
				refused = true
				w.Header().Set("Date", date)
				w.Header().Set("Retry-After", c.after)
				w.WriteHeader(c.code)
			}
			fmt.Fprint(w, content)
		}
		onAFakeClock(t, busyOnce, func(t *testing.T, r Request) {
			began := time.Now()
			err := Get(t.Context(), r)
			if time.Since(began) != c.wait || (err == nil) != (c.failure == "") || !strings.Contains(fmt.Sprint(err), c.failure) {
				t.Errorf("Retry-After %s: got %v after %v", c.after, err, time.Since(began))
			}
		})
	}
}
