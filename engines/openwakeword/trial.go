package openwakeword

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/piwwbench/piwwbench/engines/openwakeword/internal/features"
	"github.com/piwwbench/piwwbench/internal/disk"
)

// A triedFront is what is left of a front end that has been loaded, and given a step of silence.
type triedFront struct {
	// files and hashes are by role.
	files, hashes map[string]string
	// latest is its newest embeddings.
	latest []float32
}

// triedFronts are by their files. Loading and hashing those is most of the work of describing a head.
var triedFronts sync.Map

// frontOf leaves the head out of a map by role.
func frontOf(files map[string]string) map[string]string {
	front := maps.Clone(files)
	maps.DeleteFunc(front, func(role, _ string) bool { return strings.HasPrefix(role, "model") })
	return front
}

// try scores a step of silence, so that a model that cannot run is refused before a benchmark
// starts. It returns the keyword's output, and the hash of every file.
func (s *setup) try() (class int, hashes map[string]string, err error) {
	trial := &stream{}
	defer trial.Close()
	if err := s.addHead(trial); err != nil {
		return 0, nil, err
	}
	front, err := s.tryFront(trial)
	if err != nil {
		return 0, nil, err
	}
	h := trial.heads[0]
	if _, err := h.score(slices.Repeat(front.latest, len(h.input)/len(front.latest))); err != nil {
		return 0, nil, err
	}
	maps.DeleteFunc(s.files, func(role, _ string) bool { return front.files[role] != "" })
	if hashes, err = disk.Digests(s.files); err != nil {
		return 0, nil, err
	}
	maps.Copy(s.files, front.files)
	maps.Copy(hashes, front.hashes)
	return h.class, hashes, nil
}

func (s *setup) tryFront(trial *stream) (front triedFront, err error) {
	key := fmt.Sprint(frontOf(s.files), s.livekit)
	if known, tried := triedFronts.Load(key); tried {
		return known.(triedFront), nil
	}
	if err := s.addFront(trial); err != nil {
		return front, err
	}
	latest, err := trial.front.next(make([]int16, features.Step))
	if err != nil {
		return front, err
	}
	front = triedFront{files: frontOf(s.files), latest: slices.Clone(latest)}
	if front.hashes, err = disk.Digests(front.files); err == nil {
		triedFronts.Store(key, front)
	}
	return front, err
}
