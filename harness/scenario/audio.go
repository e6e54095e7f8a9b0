package scenario

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"path/filepath"
	"slices"
	"time"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/audio/pcm"
	"github.com/piwwbench/piwwbench/internal/sample"
)

// maxAudio is the longest scenario.
const maxAudio = 10 * time.Minute

func readFile(path string) ([]int16, error) {
	set, err := dataset.Open(path)
	if err != nil {
		return nil, err
	}
	if len(set.Clips) != 1 {
		return nil, fmt.Errorf("%s is a folder, not an audio file", path)
	}
	samples, err := set.Load(set.Clips[0], maxAudio)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return samples, nil
}

// readSample returns an embedded clip, or the user's own wake word if wakeAudio names one.
func readSample(name, wakeAudio string) ([]int16, error) {
	if name == "wake" && wakeAudio != "" {
		return readFile(wakeAudio)
	}
	return (&dataset.Dataset{FS: sample.Folder("listener")}).Load(dataset.Clip{Path: name + ".flac"}, maxAudio)
}

// A track is a scenario's audio.
type track struct {
	samples []int16
	// layout says when each item starts.
	layout []string
}

func (s *script) read(a sound, wakeAudio string) (samples []int16, name string, err error) {
	switch {
	case a.File != "":
		samples, err = readFile(s.path(a.File))
		if errors.Is(err, fs.ErrNotExist) && !filepath.IsAbs(a.File) {
			err = fmt.Errorf("%w; paths start at the scenario's folder", err)
		}
		return samples, a.File, err
	case a.Sample != "":
		samples, err = readSample(a.Sample, wakeAudio)
		name = map[string]string{"wake": cmp.Or(wakeAudio, `the sample's "alexa"`), "command": "the sample's command"}[a.Sample]
		return samples, name, err
	}
	return make([]int16, audio.Samples(a.Silence.duration())), "silence", nil
}

// render joins the scenario's audio, and checks that its times lie within it.
func (s *script) render(wakeAudio string) (track, error) {
	c := s.checker()
	var samples []int16
	var layout []string
	for i, a := range s.Audio {
		part, name, err := s.read(a, wakeAudio)
		c.Note(err, "audio", i)
		layout = append(layout, fmt.Sprintf("%s at %.2f s", name, audio.Seconds(int64(len(samples)))))
		if samples = append(samples, part...); int64(len(samples)) > audio.Samples(maxAudio) {
			c.Note(fmt.Errorf("the audio is over the limit of %v", maxAudio), "audio", i)
			break
		}
	}
	if s.Noise != nil {
		c.Note(addNoise(samples, s.path(s.Noise.File), s.Noise.Level), "noise")
	}
	length := seconds(audio.Seconds(int64(len(samples))))
	late := fmt.Sprintf("that time is past the end of the audio, at %.2f s", length)
	past := func(t seconds) bool { return t >= length && len(c.List) == 0 }
	for i, in := range s.Inject {
		c.Refuse(past(in.At), late, "inject", i)
	}
	for i, h := range s.Hotwords {
		c.Refuse(slices.ContainsFunc(h.At, past), late, "hotwords", i)
	}
	c.Refuse(slices.ContainsFunc(s.WakeAt, past), late, "wake_at")
	if len(c.List) > 0 {
		return track{}, fmt.Errorf("%s: %w", s.file, c.List[0])
	}
	return track{samples, layout}, nil
}

// addNoise loops a file under samples, at an RMS level in dBFS.
func addNoise(samples []int16, path string, level float64) error {
	noise, err := readFile(path)
	if err != nil {
		return err
	}
	pcm.Subtract(noise, pcm.Offset(noise))
	rms := pcm.LevelOf(noise).Amplitude()
	if rms == 0 {
		return fmt.Errorf("%s is silent", path)
	}
	gain := float32(32768 * math.Pow(10, level/20) / rms)
	for i, v := range samples {
		samples[i] = pcm.Quantize(float32(v) + float32(gain*float32(noise[i%len(noise)])))
	}
	return nil
}
