package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/dataset"
)

// bang is two seconds of audio with one sample of a level in the middle.
func bang(level int16) []int16 {
	samples := make([]int16, 2*audio.SampleRate)
	samples[audio.SampleRate] = level
	return samples
}

// bangs makes a dataset in a new folder. A real one would list files that are there already.
func bangs(dir string, levels ...int16) (*dataset.Dataset, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	set := &dataset.Dataset{Name: dir, FS: os.DirFS(dir)}
	for _, level := range levels {
		name := fmt.Sprint(level, ".wav")
		if err := save(filepath.Join(dir, name), bang(level)); err != nil {
			return nil, err
		}
		set.Clips = append(set.Clips, dataset.Clip{Path: name})
	}
	return set, nil
}

func save(path string, samples []int16) error {
	f, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(audio.WriteWAV(f, audio.FromSamples(samples)), f.Close())
}
