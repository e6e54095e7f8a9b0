package corpus

import (
	"cmp"
	"context"
	"slices"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/audio/internal/fault"
	"github.com/piwwbench/piwwbench/audio/pcm"
)

// A sieve leaves out the clips that would prove nothing, or spoil a figure: silent
// takes, further copies of any audio, and positives in another role, where they
// would count as false alarms. It goes by samples, never by names.
type sieve struct {
	plan *Plan
	// recordings identify the whole files that some clips are parts of.
	recordings map[recording]identity
	positives  map[identity]bool
	// spoken says where the positives lie in each recording, in order.
	spoken map[identity][]pcm.Stretch
}

// A recording is a file of a dataset.
type recording struct {
	set  *dataset.Dataset
	path string
}

// sift applies a sieve to the plan's clips.
func (p *Plan) sift(ctx context.Context) error {
	s := sieve{plan: p, recordings: map[recording]identity{}, positives: map[identity]bool{}, spoken: map[identity][]pcm.Stretch{}}
	clips := slices.Concat(p.keywords, p.negatives, p.background, p.noise, p.talkers)
	files := wholeFiles(clips)
	findings, err := survey(ctx, append(clips, files...))
	if err != nil {
		return err
	}
	for i, file := range files {
		s.recordings[recording{file.set, file.clip.Path}] = findings[len(clips)+i].identity
	}
	for _, of := range []struct {
		role  dataset.Role
		clips *[]piece
	}{
		// Near misses may be part of the background too.
		{dataset.Positives, &p.keywords}, {dataset.Negatives, &p.negatives}, {dataset.Background, &p.background}, {dataset.Noise, &p.noise},
		{dataset.Talkers, &p.talkers},
	} {
		listed := len(*of.clips)
		if *of.clips, err = s.keep(ctx, of.role, *of.clips, findings[:listed]); err != nil {
			return err
		}
		findings = findings[listed:]
	}
	return nil
}

// wholeFiles lists the files that clips are parts of. A dataset lists a file's parts together.
func wholeFiles(clips []piece) (files []piece) {
	var last recording
	for _, c := range clips {
		if _, length := c.clip.Part(); length > 0 && last != (recording{c.set, c.clip.Path}) {
			last = recording{c.set, c.clip.Path}
			files = append(files, piece{set: c.set, clip: &dataset.Clip{Path: c.clip.Path, Size: c.clip.Size, Modified: c.clip.Modified}})
		}
	}
	return files
}

// keep returns the clips that stay in a role. The positives must come first.
func (s *sieve) keep(ctx context.Context, role dataset.Role, clips []piece, findings []finding) ([]piece, error) {
	silent, err := silentTakes(ctx, role, clips)
	if err != nil {
		return nil, err
	}
	kept, first := clips[:0], map[identity]piece{}
	for i, c := range clips {
		f := findings[i]
		original, isCopy := first[f.identity]
		// Two copies of a noise only make it the likelier to be drawn.
		if f.repeated && !isCopy && role != dataset.Noise {
			first[f.identity] = c
		}
		if role == dataset.Positives && !silent[i] {
			s.notePositive(c, f)
		}
		switch {
		case role != dataset.Positives && s.holdsPositive(c, f):
			s.leaveOut(role, c, "it is one of the positives")
		case silent[i]:
			s.leaveOut(role, c, "it is silent")
		case isCopy && original.file() == c.file():
			s.leaveOut(role, c, "it is listed twice")
		case isCopy:
			s.leaveOut(role, c, "it is the same audio as "+original.file())
		default:
			kept = append(kept, c)
			if role == dataset.Background && f.soundless {
				// It keeps its place, as silence within a file does, so that it moves no other clip.
				s.leaveOut(role, c, errSoundless.Error())
			}
		}
	}
	return kept, nil
}

// silentTakes has an element for each clip, which is false in a role that has no takes.
func silentTakes(ctx context.Context, role dataset.Role, clips []piece) ([]bool, error) {
	silent := make([]bool, len(clips))
	if !role.HasTakes() {
		return silent, nil
	}
	return silent, inParallel(ctx, len(clips), func(i int) error {
		take, err := clips[i].set.Load(*clips[i].clip, MaxKeyword)
		silent[i] = err == nil && pcm.Silent(take)
		return fault.Stop(clips[i].file(), err)
	})
}

func (s *sieve) notePositive(c piece, f finding) {
	s.positives[f.identity] = true
	if from, length := c.clip.Part(); length > 0 {
		file := s.recordings[recording{c.set, c.clip.Path}]
		at, _ := slices.BinarySearchFunc(s.spoken[file], from, byStart)
		s.spoken[file] = slices.Insert(s.spoken[file], at, pcm.Stretch{Start: from, End: from + length})
	}
}

func byStart(word pcm.Stretch, start int64) int { return cmp.Compare(word.Start, start) }

// holdsPositive reports whether a clip is a positive or a part of one, or
// takes in most of one that is marked in the same recording.
func (s *sieve) holdsPositive(c piece, f finding) bool {
	from, length := c.clip.Part()
	if length == 0 {
		return s.positives[f.identity] || s.spoken[f.identity] != nil
	}
	file := s.recordings[recording{c.set, c.clip.Path}]
	if s.positives[f.identity] || s.positives[file] {
		return true
	}
	words := s.spoken[file]
	first, _ := slices.BinarySearchFunc(words, from-audio.Samples(MaxKeyword), byStart)
	end, _ := slices.BinarySearchFunc(words, from+length, byStart)
	return slices.ContainsFunc(words[first:end], func(word pcm.Stretch) bool {
		shared := min(word.End, from+length) - max(word.Start, from)
		return 2*shared > min(word.End-word.Start, length)
	})
}

func (s *sieve) leaveOut(role dataset.Role, c piece, reason string) {
	s.plan.sifted[role] = append(s.plan.sifted[role], dataset.Skipped{File: c.file(), Reason: "left out of the " + string(role) + ": " + reason})
}
