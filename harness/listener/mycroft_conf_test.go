package listener_test

import (
	"bytes"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/piwwbench/piwwbench/harness/listener"
	"github.com/piwwbench/piwwbench/internal/test/must"
)

func TestEveryListenerKeyIsUsedOrNamed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "mycroft.conf")
	must.OK(t, os.WriteFile(path, []byte(`{"listener": {
		"silence_end": 1, "lang": "de-DE", "VAD": {}, "ww_verifiers": {},
		"microphone": {"module": "mine", "mine": {"chunk_size": 2048}}}}`), 0o644))
	c := listener.DefaultConfig()
	must.OK(t, c.ReadMycroftConf(path))
	if c.SilenceEnd != 1 || c.ChunkLength(listener.KindDinkum) != 1024 {
		t.Errorf("got %+v", c)
	}
	var log bytes.Buffer
	listener.WarnOfUnused(slog.New(slog.NewTextHandler(&log, nil)), path)
	if !strings.Contains(log.String(), `settings: VAD, lang, ww_verifiers"`) {
		t.Error(log.String())
	}
}

func TestAnInstalledListenerKeepsItsOtherDefaults(t *testing.T) {
	c := listener.DefaultConfig()
	c.Lang = "pt-PT"
	got, err := c.MycroftConf("", []string{"vad_pre_wake_enabled"})
	must.OK(t, err)
	want := map[string]any{"lang": "pt-PT", "listener": map[string]any{"vad_pre_wake_enabled": false}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
