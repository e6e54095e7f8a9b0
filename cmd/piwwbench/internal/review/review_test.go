package review

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/piwwbench/piwwbench/audio/capture"
	"github.com/piwwbench/piwwbench/internal/test/must"
)

const (
	clip   = "20260314T020000Z.wav"
	linked = "20260314T020009Z.wav"
)

func TestOnlyThePageOfTheAddressIsServed(t *testing.T) {
	root := t.TempDir()
	dir := filepath.Join(root, "captures")
	must.OK(t, os.CopyFS(dir, os.DirFS("../../../../testdata/captures-format-1")))
	must.OK(t, os.WriteFile(filepath.Join(root, clip), []byte("outside"), 0o644))
	must.OK(t, os.Symlink(filepath.Join(root, clip), filepath.Join(dir, linked)))
	gate := NewGate("")
	server := httptest.NewServer(Handler(capture.Folder(dir), gate))
	defer server.Close()

	for _, c := range []struct {
		request, header string
		status          int
		body            string
	}{
		{"GET /SECRET/", "", 200, "What woke"},
		{"GET /SECRET", "Host: localhost", 200, "What woke"},
		{"GET /SECRET/clips/" + clip, "", 200, "WAVE"},
		{"GET /SECRET/waveforms/" + clip, "", 200, "<svg"},
		{"GET /SECRET/summary", "Origin: " + server.URL, 200, `"false_alarms_per_hour":1,`},

		{"GET /", "", 403, "whole address"},
		{"GET /clips/" + clip, "", 403, ""},
		{"GET /" + NewGate("").secret + "/summary", "", 403, ""},
		{"DELETE /clips/" + clip, "", 403, ""},
		{"GET /SECRET/summary", "Host: other.example", 403, "not a name"},
		{"GET /SECRET/summary", "Origin: http://other.example", 403, "other sites"},
		{"GET /SECRET/clips/" + clip, "Sec-Fetch-Site: cross-site", 403, ""},
		{"DELETE /SECRET/clips/" + clip, "Origin: null", 403, ""},
		{"PUT /SECRET/labels/" + clip + "?label=word", "Sec-Fetch-Site: same-site", 403, ""},

		{"GET /SECRET/clips/..%2F" + clip, "", 404, ""},
		{"GET /SECRET/clips/" + capture.Manifest, "", 404, ""},
		{"GET /SECRET/" + capture.Manifest, "", 404, ""},
		{"GET /SECRET/clips/" + linked, "", 404, ""},
		{"GET /SECRET/waveforms/" + linked, "", 404, ""},
		{"DELETE /SECRET/clips/..%2F" + clip, "", 404, ""},
		{"PUT /SECRET/labels/" + clip + "?label=maybe", "", 400, "not a label"},

		{"PUT /SECRET/labels/" + clip + "?label=word", "", 200, ""},
		{"GET /SECRET/summary", "", 200, `"time":"2026-03-14T02:00:00Z","label":"word"`},
		{"DELETE /SECRET/clips/" + clip, "", 200, ""},
		{"GET /SECRET/clips/" + clip, "", 404, ""},
	} {
		method, path, _ := strings.Cut(c.request, " ")
		request, err := http.NewRequestWithContext(t.Context(), method, server.URL+strings.Replace(path, "SECRET", gate.secret, 1), nil)
		must.OK(t, err)
		if name, value, given := strings.Cut(c.header, ": "); name == "Host" {
			request.Host = value
		} else if given {
			request.Header.Set(name, value)
		}
		response, err := server.Client().Do(request)
		must.OK(t, err)
		body, _ := io.ReadAll(response.Body)
		must.OK(t, response.Body.Close())
		if response.StatusCode != c.status || !strings.Contains(string(body), c.body) || strings.Contains(string(body), "outside") {
			t.Errorf("%s with %q: got %d and %.200q", c.request, c.header, response.StatusCode, body)
		}
	}
	must.Read(t, root, clip)
}
