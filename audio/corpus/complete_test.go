package corpus

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/piwwbench/piwwbench/audio/dataset"
)

func TestHandMadeDatasetIsPlannedAsAListing(t *testing.T) {
	opts, _ := small(9000)
	listed := must(New(opts))
	want, _ := render(t, listed, 1, Condition{})

	clips := []dataset.Clip{{Path: "2.wav"}, {Path: "0.wav", Size: -1}, {Path: "1.wav"}, {Path: "2.wav"}}
	byHand := &dataset.Dataset{Name: "bg", FS: opts.Background[0].FS, Clips: slices.Clone(clips)}
	opts.Background[0] = byHand
	p := must(New(opts))
	got, _ := render(t, p, 1, Condition{})
	if diff := cmp.Diff(want, got); diff != "" || p.Hash() != listed.Hash() {
		t.Errorf("the plan or its labels differ from the listing's:\n%s", diff)
	}
	if left := p.Options().Background[0].LeftOut; len(left) != 1 || left[0].Clips != 1 {
		t.Errorf("left out %v, want the repeated clip", left)
	}
	if opts.Background[0] != byHand || !slices.Equal(byHand.Clips, clips) || byHand.LeftOut != nil {
		t.Error("the caller's dataset was changed")
	}
}

func TestHandMadeDatasetIsRefused(t *testing.T) {
	opts, _ := small(9000)
	files := opts.Background[0].FS
	for want, set := range map[string]*dataset.Dataset{
		"is nil":              nil,
		"set its FS":          {Clips: []dataset.Clip{{Path: "0.wav"}}},
		"From 5 and Length 0": {FS: files, Clips: []dataset.Clip{{Path: "0.wav", Details: &dataset.Details{From: 5}}}},
		`no "/" or "./"`:      {FS: files, Clips: []dataset.Clip{{Path: "./0.wav"}}},
		"does not exist":      {FS: files, Clips: []dataset.Clip{{Path: "9.wav"}}},
	} {
		opts.Background = []*dataset.Dataset{set}
		p, err := New(opts)
		if err == nil {
			err = p.Check()
		}
		if !errors.Is(err, dataset.ErrUnusable) || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want %q", err, want)
		}
	}
	if _, err := new(dataset.Dataset).Open(dataset.Clip{Path: "0.wav"}); err == nil {
		t.Error("a clip was opened without an FS")
	}
}
