// Package inspect decodes datasets to say what they hold and what is wrong with them.
package inspect

import (
	"context"
	"errors"
	"path/filepath"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/dataset"
)

// A Report describes one dataset.
type Report struct {
	Path   string       `json:"path"`
	Layout string       `json:"layout"`
	Role   dataset.Role `json:"role"`
	// Clips and Hours are what a run would use, which includes clipped and cut clips, but no silence or duplicate.
	Clips      int               `json:"clips"`
	Hours      float64           `json:"hours"`
	LeftOut    []dataset.LeftOut `json:"left_out"`
	Unreadable []dataset.Skipped `json:"unreadable"`
	Silent     []string          `json:"silent"`
	Clipped    []string          `json:"clipped"`
	Cut        []string          `json:"cut"`
	Duplicates []Duplicate       `json:"duplicates"`
	Warnings   []string          `json:"warnings"`
}

// A Duplicate decodes to the same samples as an earlier clip, of any of the datasets.
type Duplicate struct {
	File   string `json:"file"`
	SameAs string `json:"same_as"`
}

// Run lists each path and decodes its clips on all cores. It keeps a few dozen
// bytes for each clip, and no audio. channel is as in a dataset, and progress is never called concurrently.
func Run(ctx context.Context, paths []string, opts dataset.Options, channel int, progress func(share float64)) ([]Report, error) {
	in := inspection{role: opts.Role, seen: map[digest]place{}, progress: progress}
	sets := make([]*dataset.Dataset, len(paths))
	for i, path := range paths {
		var err error
		if sets[i], err = dataset.Find(path, opts); err != nil {
			return nil, err
		}
		sets[i].Channel = channel
		in.total += len(sets[i].Clips)
	}
	reports := make([]Report, len(sets))
	for i, set := range sets {
		findings, err := in.decode(ctx, set)
		if err != nil {
			return nil, err
		}
		reports[i] = in.report(paths[i], set, findings)
	}
	return reports, nil
}

type digest [16]byte

type place struct {
	set  *dataset.Dataset
	clip int
}

type inspection struct {
	role dataset.Role
	seen map[digest]place

	mu          sync.Mutex
	done, total int
	progress    func(share float64)
}

func (in *inspection) decode(ctx context.Context, set *dataset.Dataset) ([]finding, error) {
	findings := make([]finding, len(set.Clips))
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i := 0; i < len(findings) && ctx.Err() == nil; i++ {
		workers.Go(func() error {
			if in.role.HasTakes() {
				findings[i] = examineTake(set, set.Clips[i])
			} else {
				findings[i] = examineRecording(ctx, set, set.Clips[i])
			}
			in.mu.Lock()
			defer in.mu.Unlock()
			in.done++
			in.progress(float64(in.done) / float64(in.total))
			return nil
		})
	}
	return findings, errors.Join(workers.Wait(), ctx.Err())
}

func (in *inspection) report(path string, set *dataset.Dataset, findings []finding) Report {
	// The lists are empty in JSON, never null.
	r := Report{
		Path: path, Layout: set.Layout, Role: in.role,
		LeftOut:    append([]dataset.LeftOut{}, set.LeftOut...),
		Unreadable: append([]dataset.Skipped{}, set.Skipped...),
		Warnings:   append([]string{}, set.Warnings...),
		Silent:     []string{}, Clipped: []string{}, Cut: []string{}, Duplicates: []Duplicate{},
	}
	var samples int64
	for i, f := range findings {
		file := set.File(set.Clips[i])
		if f.err != nil {
			r.Unreadable = append(r.Unreadable, dataset.Skipped{File: file, Reason: f.err.Error()})
			continue
		}
		if name := filepath.Join(set.Name, set.Clips[i].Path); f.cut && (len(r.Cut) == 0 || r.Cut[len(r.Cut)-1] != name) {
			r.Cut = append(r.Cut, name)
		}
		if f.clipped {
			r.Clipped = append(r.Clipped, file)
		}
		switch first, repeated := in.seen[f.digest]; {
		case f.silent: // silences of one length are alike without being copies
			r.Silent = append(r.Silent, file)
		case repeated:
			r.Duplicates = append(r.Duplicates, Duplicate{file, first.set.File(first.set.Clips[first.clip])})
		default:
			in.seen[f.digest] = place{set, i}
			r.Clips++
			samples += f.samples
		}
	}
	r.Hours = audio.Seconds(samples) / 3600
	return r
}
