package listener_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/piwwbench/piwwbench/harness/listener"
	"github.com/piwwbench/piwwbench/internal/test/must"
)

func readConf(t *testing.T, text string) (listener.Config, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "mycroft.conf")
	must.OK(t, os.WriteFile(path, []byte(text), 0o644))
	config := listener.DefaultConfig()
	err := config.ReadMycroftConf(path)
	return config, err
}

func TestMycroftConfAsSaved(t *testing.T) {
	const clean = "{\n// a comment\n\"listener\": {\"silence_end\": 2}}"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	must.OK(t, err)
	brackets := strings.Repeat("[", 200)
	for _, text := range []string{
		utf16, strings.ReplaceAll(clean, "\n", "\r"),
		`{"a": "\"` + brackets + `", /* ` + brackets + ` */ // ` + brackets + "\n" + clean[1:],
	} {
		if config, err := readConf(t, text); err != nil || config.SilenceEnd != 2 {
			t.Errorf("%.40q gives silence_end %g and %v", text, config.SilenceEnd, err)
		}
	}
}

func TestMycroftConfIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		strings.Repeat("[", 900_000):                     "limit of 100 levels",
		`/* " */ ` + strings.Repeat(`{"]":`, 150_000):    "limit of 100 levels",
		"{\n\"hallucination_list\": [\"\xe0\xeb\xe8\"]}": "line 2 is not UTF-8",
		`{"listener": [{"silence_end": 2}]}`:             "listener must be a JSON object",
	} {
		if _, err := readConf(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q gives %v, want %q", text, err, want)
		}
	}
}
