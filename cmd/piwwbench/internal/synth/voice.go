package synth

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/piwwbench/piwwbench/internal/disk"
	"github.com/piwwbench/piwwbench/internal/download"
)

// DefaultVoices are two American voices and a British one, of which two are women's.
var DefaultVoices = []string{"en_US-ljspeech-medium", "en_US-john-medium", "en_GB-cori-high"}

// voiceName has the parts of a voice's folder on the hub: family, language, name and quality.
var voiceName = regexp.MustCompile(`^(([a-z]{2,3})_[A-Z]{2})-(\pL[\pL\d_]*)-(x_low|low|medium|high)$`)

const largestVoice = 256 << 20

type voice struct {
	name, path string
	// digest covers the network and its configuration.
	digest   string
	speakers int
}

// openVoice takes the path of an .onnx file, or the name of a voice on the makers' hub.
func (o Options) openVoice(ctx context.Context, given string) (v voice, err error) {
	v.name = strings.TrimSuffix(filepath.Base(given), ".onnx")
	if strings.HasSuffix(given, ".onnx") {
		v.path, err = filepath.Abs(given)
	} else {
		v.path, err = o.fetchVoice(ctx, given)
	}
	if err != nil {
		return v, err
	}
	if v.digest, err = disk.Digest(v.path, v.path+".json"); err != nil {
		return v, fmt.Errorf("a voice is an .onnx file with its .onnx.json beside it, or a name such as %s, which is downloaded: %w", DefaultVoices[0], err)
	}
	text, err := os.ReadFile(v.path + ".json")
	if err != nil {
		return v, err
	}
	var config struct {
		Speakers int `json:"num_speakers"`
	}
	if err := json.Unmarshal(text, &config); err != nil {
		return v, fmt.Errorf("%s.json: %w", v.path, err)
	}
	v.speakers = max(1, config.Speakers)
	return v, nil
}

// fetchVoice downloads a voice into the home, unless it is there.
func (o Options) fetchVoice(ctx context.Context, name string) (string, error) {
	parts := voiceName.FindStringSubmatch(name)
	if parts == nil {
		return "", fmt.Errorf("--voice %q is neither an .onnx file nor a name such as %s", name, DefaultVoices[0])
	}
	hub := strings.TrimRight(cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"), "/")
	address := strings.Join([]string{hub, "rhasspy/piper-voices/resolve/main", parts[2], parts[1], parts[3], parts[4], name + ".onnx"}, "/")
	path := filepath.Join(o.Home, "voices", name+".onnx")
	for _, suffix := range []string{".json", ""} {
		if err := o.fetch(ctx, address+suffix, path+suffix); err != nil {
			return "", fmt.Errorf("cannot get the voice %s: %w\nCheck its name, or download %s and %[3]s.json on another machine, and pass the first with --voice", name, err, address)
		}
	}
	return path, nil
}

func (o Options) fetch(ctx context.Context, address, path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	held, err := disk.AwaitLock(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer held.Close()
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	o.Log.Info("downloading", "file", filepath.Base(path))
	return download.Get(ctx, download.Request{URL: address, Path: path, Limit: largestVoice, Log: o.Log})
}
