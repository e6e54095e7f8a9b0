package bench

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/corpus"
	"github.com/piwwbench/piwwbench/engines/worker"
	"github.com/piwwbench/piwwbench/metrics/store"
)

// A task is a pass that has to be computed.
type task struct {
	store.Pass
	chain *chain
	// turn is the setting's place among its engine's.
	turn  int
	audio *sharedSegment
	// companions run in the same worker, and share its front end.
	companions []task
}

// mostTogether bounds a worker's memory, and the time that it takes to load.
const mostTogether = 64

// together makes one task of those whose engines can share their work.
func together(tasks []task) (joined []task) {
	shares := func(t task) string {
		if !t.chain.scores {
			return ""
		}
		return t.chain.Info.Shares
	}
	for _, t := range tasks {
		i := slices.IndexFunc(joined, func(other task) bool {
			return shares(other) == shares(t) && other.chain.Spec.Name == t.chain.Spec.Name && len(other.companions)+1 < mostTogether
		})
		if i >= 0 && shares(t) != "" {
			joined[i].companions = append(joined[i].companions, t)
		} else {
			joined = append(joined, t)
		}
	}
	return joined
}

// A sharedSegment is freed when its last user is done.
type sharedSegment struct {
	*corpus.Segment
	// heard stands in for the segment's own audio in an acoustic run.
	heard []int16
	users atomic.Int32
}

func (s *sharedSegment) source() audio.Source {
	if s.heard != nil {
		return audio.FromSamples(s.heard)
	}
	return s.Source()
}

func (s *sharedSegment) release() {
	if s.users.Add(-1) == 0 {
		_ = s.Close()
	}
}

func (r *run) perform(ctx context.Context, t task) error {
	if service := r.services[t.chain.Info.Service]; service != nil {
		service.Lock()
		defer service.Unlock()
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	all := append([]task{t}, t.companions...)
	outs, err := r.listen(ctx, all)
	_, badAudio := errors.AsType[worker.SourceError](err)
	switch {
	case ctx.Err() != nil && err != nil:
		return ctx.Err()
	case err != nil && len(all) > 1:
		// Halving shows whose fault it was, and the others still share their work.
		for half := range slices.Chunk(all, (len(all)+1)/2) {
			first := half[0]
			first.audio = t.audio
			first.companions = half[1:]
			if err := r.perform(ctx, first); err != nil {
				return err
			}
		}
		return nil
	case errors.Is(err, errAbandoned):
		return nil
	case badAudio || errors.Is(err, errAudio):
		return err
	case err != nil:
		r.fail(t.chain.entrant, err)
		return nil
	}
	return r.keep(all, outs)
}

// keep stores what the tasks' passes gave.
func (r *run) keep(tasks []task, outs []worker.Output) error {
	var records []*store.Record
	for i, t := range tasks {
		if err := t.chain.checkFiles(); err != nil {
			r.fail(t.chain.entrant, err)
			continue
		}
		rec := &store.Record{Pass: t.Pass}
		for _, step := range outs[i].Steps {
			rec.Firings = append(rec.Firings, step.End)
			if t.chain.scores {
				rec.Scores = append(rec.Scores, step.Score)
			}
		}
		if n := t.chain.Info.Network; n != nil && t.chain.listener == "" {
			rec.Pack(n.Step)
		}
		for _, lag := range outs[i].Lags {
			rec.Lags = append(rec.Lags, lag.Round(time.Millisecond).Seconds())
		}
		rec.Behind = outs[i].Behind.Round(time.Millisecond).Seconds()
		if n := len(rec.Lags); n > 0 {
			// A service that works in the background shows its backlog only in its detections.
			rec.Behind = max(rec.Behind, rec.Lags[n-1])
		}
		records = append(records, rec)
	}
	r.mu.Lock()
	r.work.PassesComputed += len(records)
	r.work.EngineCPUSeconds += outs[0].CPU.Seconds()
	r.mu.Unlock()
	return r.store.Append(records...)
}

func (r *run) listen(ctx context.Context, tasks []task) ([]worker.Output, error) {
	t := tasks[0]
	if r.failure(t.chain.entrant) != nil {
		return nil, errAbandoned
	}
	src := &watched{Source: t.audio.source(), run: r, tasks: tasks, last: time.Now()}
	if t.chain.listener != "" {
		out, err := r.openings(ctx, t, src)
		return []worker.Output{out}, err
	}
	members := make([]worker.Member, len(tasks))
	for i, t := range tasks {
		members[i] = worker.Member{Engine: t.chain.Model(), Setting: t.Setting}
	}
	return worker.RunTogether(ctx, members, src)
}

var errAbandoned = errors.New("the engine has failed in another pass")

// watched reports the progress of passes as their audio is read, and ends them once there is no point in it.
type watched struct {
	audio.Source
	run   *run
	tasks []task
	last  time.Time
}

func (w *watched) Read(samples []int16) (int, error) {
	first := w.tasks[0]
	if w.run.failure(first.chain.entrant) != nil {
		return 0, errAbandoned
	}
	n, err := w.Source.Read(samples)
	now := time.Now()
	share := float64(n) / float64(first.audio.Samples)
	for _, t := range w.tasks {
		w.run.progress.advance(t.Engine, share*w.run.plan.Estimate(t.Segment).Seconds(), now.Sub(w.last)/time.Duration(len(w.tasks)))
	}
	w.last = now
	return n, err
}
