// Package inspect decodes datasets to say what they hold and what is wrong with them.
package inspect

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/corpus"
	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/internal/pcm"
)

const (
	// silentPeak is -60 dBFS.
	silentPeak = 33
	// A clip is clipped when one sample in clippedShare, and minClipped in all,
	// reach clippedLevel. That is 99% of full scale, as resampling ripples a flat top.
	clippedLevel = 32440
	clippedShare = 1000
	minClipped   = 3
)

// A Report describes one dataset.
type Report struct {
	Path   string       `json:"path"`
	Layout string       `json:"layout"`
	Role   dataset.Role `json:"role"`
	// Clips and Hours are what a run would use, which includes silent, clipped and duplicate clips.
	Clips      int               `json:"clips"`
	Hours      float64           `json:"hours"`
	LeftOut    []dataset.LeftOut `json:"left_out"`
	Unreadable []dataset.Skipped `json:"unreadable"`
	Silent     []string          `json:"silent"`
	Clipped    []string          `json:"clipped"`
	Duplicates []Duplicate       `json:"duplicates"`
	Warnings   []string          `json:"warnings"`
}

// A Duplicate decodes to the same samples as an earlier clip, of any of the datasets.
type Duplicate struct {
	File   string `json:"file"`
	SameAs string `json:"same_as"`
}

// Run lists each path and decodes its clips on all cores. It keeps a few dozen
// bytes for each clip, and no audio. progress is never called concurrently.
func Run(ctx context.Context, paths []string, opts dataset.Options, progress func(share float64)) ([]Report, error) {
	in := inspection{role: opts.Role, seen: map[digest]place{}, progress: progress}
	sets := make([]*dataset.Dataset, len(paths))
	for i, path := range paths {
		var err error
		if sets[i], err = dataset.Find(path, opts); err != nil {
			return nil, err
		}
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

// A finding is what decoding one clip showed.
type finding struct {
	samples         int64
	digest          digest
	err             error
	silent, clipped bool
}

func (in *inspection) decode(ctx context.Context, set *dataset.Dataset) ([]finding, error) {
	findings := make([]finding, len(set.Clips))
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i := 0; i < len(findings) && ctx.Err() == nil; i++ {
		workers.Go(func() error {
			findings[i] = in.examine(ctx, set, set.Clips[i])
			in.mu.Lock()
			defer in.mu.Unlock()
			in.done++
			in.progress(float64(in.done) / float64(in.total))
			return nil
		})
	}
	return findings, errors.Join(workers.Wait(), ctx.Err())
}

func (in *inspection) examine(ctx context.Context, set *dataset.Dataset, c dataset.Clip) (f finding) {
	dec, err := set.Open(c)
	if err != nil {
		return finding{err: err}
	}
	defer dec.Close()
	utterance := in.role == dataset.Positives || in.role == dataset.Negatives
	block, hash := make([]int16, 4096), sha256.New()
	var peak int
	var atLimit int64
	for err == nil && ctx.Err() == nil {
		var n int
		n, err = dec.Read(block)
		for _, s := range block[:n] {
			level := max(int(s), -int(s))
			peak = max(peak, level)
			if level >= clippedLevel {
				atLimit++
			}
		}
		hash.Write(pcm.Bytes(block[:n]))
		f.samples += int64(n)
		if utterance && f.samples > audio.Samples(corpus.MaxKeyword) {
			err = fmt.Errorf("longer than the limit of %g s for one utterance", corpus.MaxKeyword.Seconds())
		}
	}
	switch {
	case !errors.Is(err, io.EOF):
		return finding{err: err}
	case f.samples == 0:
		return finding{err: dataset.ErrNoAudio}
	}
	f.digest, f.silent = digest(hash.Sum(nil)), peak < silentPeak
	f.clipped = atLimit >= max(minClipped, f.samples/clippedShare)
	return f
}

func (in *inspection) report(path string, set *dataset.Dataset, findings []finding) Report {
	// The lists are empty in JSON, never null.
	r := Report{
		Path: path, Layout: set.Layout, Role: in.role,
		LeftOut:    append([]dataset.LeftOut{}, set.LeftOut...),
		Unreadable: append([]dataset.Skipped{}, set.Skipped...),
		Warnings:   append([]string{}, set.Warnings...),
		Silent:     []string{}, Clipped: []string{}, Duplicates: []Duplicate{},
	}
	var samples int64
	for i, f := range findings {
		file := set.File(set.Clips[i])
		if f.err != nil {
			r.Unreadable = append(r.Unreadable, dataset.Skipped{File: file, Reason: f.err.Error()})
			continue
		}
		r.Clips, samples = r.Clips+1, samples+f.samples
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
		}
	}
	r.Hours = audio.Seconds(samples) / 3600
	return r
}
