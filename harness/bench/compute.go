package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/piwwbench/piwwbench/audio/corpus"
	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/audio/effect"
	"github.com/piwwbench/piwwbench/harness/listener/python"
	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/score"
	"github.com/piwwbench/piwwbench/metrics/store"
)

// A run is one invocation of the benchmark.
type run struct {
	// python has the installed listeners, if they run in place of the ports.
	python *python.Install

	opts       Options
	plan       *corpus.Plan
	conditions []effect.Condition
	// outside names, for each condition, the one under which its background is stored.
	outside []string
	// notes say what was left out of the conditions.
	notes    []string
	entrants []*entrant
	chains   []*chain
	damage   *corpus.Damage
	store    *store.Store
	progress *tracker
	// background is the segments from first up to end. Its samples are known in a targeted sweep only.
	background struct {
		first, end int
		samples    int64
		// spread is nil until a search needs it.
		spread *score.Spread
	}
	// lost are the segments that the room failed to record, and recorded is whether it has recorded any.
	lost     map[int]error
	recorded bool

	// services holds a lock for each address. Two streams at once would disturb each other, and share one CPU count.
	services map[string]*sync.Mutex

	mu       sync.Mutex
	failures map[string]error // by entrant id
	work     metrics.Work
}

// open takes the run's folder. An engine that cannot be identified gets an id for this attempt alone.
func (r *run) open(ctx context.Context) (err error) {
	manifest := store.NewManifest(r.plan, r.conditions, r.opts.roomName(), r.opts.Shard.String())
	if r.store, err = store.Resume(ctx, r.opts.Out, r.plan, manifest, r.opts.Log); err != nil {
		return err
	}
	for _, e := range r.entrants {
		if e.unidentified() && r.store.Attempt != "" {
			e.id = r.store.Attempt + "-" + e.id
		}
	}
	return nil
}

// compute runs rounds until no search wants more. A full sweep that is not refined takes one.
func (r *run) compute(ctx context.Context) error {
	r.begin()
	if err := r.measureBackground(ctx); err != nil {
		return err
	}
	for first := true; ; first = false {
		for _, c := range r.chains {
			if err := c.advance(); err != nil {
				return err
			}
		}
		missing, reused := r.expect(first)
		if first && reused > 0 {
			r.opts.Log.Info("resuming", "folder", r.opts.Out, "passes_stored", reused)
		}
		// The first round also restores labels that are missing.
		if missing == 0 && !first {
			r.work.PassesReused = reused
			return nil
		}
		group, groupCtx := errgroup.WithContext(ctx)
		err := r.dispatch(groupCtx, group, first)
		if err := cmp.Or(group.Wait(), err, ctx.Err()); err != nil {
			return err
		}
	}
}

func (r *run) placeOf(condition effect.Condition, segment int) store.Place {
	return store.PlaceOf(condition.String(), segment, r.background.first)
}

// places lists a segment's. Some conditions may share one.
func (r *run) places(segment int) (places []store.Place) {
	for _, condition := range r.conditions {
		if at := r.placeOf(condition, segment); !slices.Contains(places, at) {
			places = append(places, at)
		}
	}
	return places
}

// segments lists those that the run computes.
func (r *run) segments() iter.Seq[int] { return r.opts.Shard.Segments(r.plan.Segments()) }

func (r *run) begin() {
	r.failures, r.services, r.progress = map[string]error{}, map[string]*sync.Mutex{}, newTracker(r.opts)
	for _, e := range r.entrants {
		if e.Info.Service != "" {
			r.services[e.Info.Service] = new(sync.Mutex)
		}
		r.chains = append(r.chains, r.newChain(e))
		if e.voice != nil {
			r.chains = append(r.chains, r.newChain(e.voice))
		}
		if !e.scores && len(e.settings) > 2 && r.opts.Sweep == SweepFull && r.opts.canTarget() {
			r.progress.whenLong = func(left time.Duration) {
				r.opts.Log.Info("this will take long; --sweep targeted gives the same advice sooner, and keeps the work so far", "left", left.Round(time.Minute))
			}
		}
	}
	for _, condition := range r.conditions {
		r.outside = append(r.outside, condition.OutsideKeywords().String())
	}
	r.background.first = r.plan.KeywordSegments()
	for segment := range r.plan.Segments() {
		if r.plan.Role(segment) == dataset.Background {
			r.background.end = segment + 1
		}
	}
}

// measureBackground decodes it all once for a targeted sweep, which must know from the start how
// many false alarms are too many, and may never come to its end.
func (r *run) measureBackground(ctx context.Context) error {
	if !slices.ContainsFunc(r.chains, func(c *chain) bool { return c.targeted }) {
		return nil
	}
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(r.opts.Jobs)
	for segment := r.background.first; segment < r.background.end && groupCtx.Err() == nil; segment++ {
		for _, at := range r.places(segment) {
			group.Go(func() error { return r.measure(groupCtx, at) })
		}
	}
	return cmp.Or(group.Wait(), ctx.Err())
}

func (r *run) measure(ctx context.Context, at store.Place) error {
	labels, err := r.store.Labels(at)
	if err == nil && labels == nil {
		var rendered *corpus.Segment
		if rendered, err = r.render(ctx, at); err == nil {
			labels, err = &rendered.Labels, rendered.Close()
		}
	}
	if err != nil || at.Condition != effect.Clean.String() {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, b := range labels.Background {
		r.background.samples += b.Heard()
	}
	return nil
}

// render also stores the segment's labels, and counts its unusable clips.
func (r *run) render(ctx context.Context, at store.Place) (*corpus.Segment, error) {
	rendered, err := r.plan.Render(ctx, at.Segment, effect.Condition(at.Condition))
	if err != nil {
		return nil, err
	}
	r.mu.Lock()
	err = r.damage.Add(at.Segment, rendered.Skipped)
	r.mu.Unlock()
	// The labels are stored even when they show too much damage, so that the next run stops without decoding.
	saveErr := r.store.SaveLabels(at, &rendered.Labels)
	if err := cmp.Or(err, saveErr); err != nil {
		return nil, errors.Join(err, rendered.Close())
	}
	return rendered, nil
}

// missing lists the passes over a place that the searches want and the journal lacks, and counts those that it had at the start.
func (r *run) missing(at store.Place) (tasks []task, stored int) {
	seen := map[store.Pass]bool{} // two labels may name one engine
	for _, c := range r.chains {
		if r.failure(c.entrant) != nil || r.lost[at.Segment] != nil {
			continue
		}
		for turn, setting := range c.wanted() {
			p := at.By(c.id, setting)
			if seen[p] || !c.wants(at, setting) {
				continue
			}
			seen[p] = true
			if l, isStored := c.find(p); !isStored {
				tasks = append(tasks, task{Pass: p, chain: c, turn: turn})
			} else if r.store.Inherited(l) && !l.Implied {
				stored++
			}
		}
	}
	// Taking the engines in turn shows early on which of them fail, and what each costs.
	slices.SortStableFunc(tasks, func(a, b task) int { return a.turn - b.turn })
	return tasks, stored
}

// expect counts the passes that the searches want, and tells the tracker what is left.
func (r *run) expect(first bool) (missing, stored int) {
	left := map[string]time.Duration{}
	var background time.Duration
	for segment := range r.segments() {
		for _, at := range r.places(segment) {
			tasks, have := r.missing(at)
			missing, stored = missing+len(tasks), stored+have
			for _, t := range tasks {
				left[t.Engine] += r.plan.Estimate(segment)
			}
		}
		if r.plan.Role(segment) == dataset.Background {
			background += r.plan.Estimate(segment) * time.Duration(len(r.places(segment)))
		}
	}
	// What later rounds will want is a guess: typically two more passes, and one once a search is under way.
	for _, c := range r.chains {
		if !c.state.Done && r.failure(c.entrant) == nil {
			left[c.id] += background
			if first {
				left[c.id] += background
			}
		}
	}
	r.progress.expect(left)
	return missing, stored
}

// dispatch runs one round. It renders segments just ahead of the jobs, so only those in use are in memory.
func (r *run) dispatch(ctx context.Context, group *errgroup.Group, first bool) error {
	slots := make(chan struct{}, r.opts.Jobs)
	for segment := range r.segments() {
		for _, at := range r.places(segment) {
			tasks, _ := r.missing(at)
			tasks, err := r.imply(tasks)
			if err != nil {
				return err
			}
			wanted := len(tasks) > 0
			if first {
				labels, err := r.store.Labels(at)
				if err == nil && labels != nil {
					err = r.damage.Add(segment, labels.Skipped)
				}
				if err != nil {
					return err
				}
				anyLeft := slices.ContainsFunc(r.entrants, func(e *entrant) bool { return r.failure(e) == nil })
				wanted = wanted || labels == nil && r.lost[segment] == nil && anyLeft
			}
			if wanted {
				if err := r.startTasks(ctx, group, slots, at, tasks); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// startTasks renders a place, and starts its tasks as slots come free.
func (r *run) startTasks(ctx context.Context, group *errgroup.Group, slots chan struct{}, at store.Place, tasks []task) (err error) {
	shared := &sharedSegment{}
	if shared.Segment, err = r.render(ctx, at); err != nil {
		return err
	}
	shared.users.Store(1)
	defer shared.release()
	if r.opts.Room != nil && len(tasks) > 0 {
		if shared.heard, err = r.record(ctx, at, shared.Segment); shared.heard == nil {
			return err
		}
	}
	for _, t := range together(tasks) {
		select {
		case slots <- struct{}{}:
		case <-ctx.Done():
			return ctx.Err()
		}
		// The pass that has just ended may have stopped this setting.
		if !t.chain.wants(at, t.Setting) {
			<-slots
			continue
		}
		t.audio = shared
		scout := t.chain.scout(t, tasks)
		shared.users.Add(1)
		group.Go(func() error {
			defer func() { <-slots }()
			defer shared.release()
			return r.performAfter(ctx, scout, t)
		})
	}
	return nil
}

func (r *run) failure(e *entrant) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if e.voice != nil && r.failures[e.voice.id] != nil {
		return fmt.Errorf("its voice detector: %w", r.failures[e.voice.id])
	}
	return r.failures[e.id]
}

func (r *run) fail(e *entrant, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.failures[e.id] == nil {
		r.failures[e.id] = err
		r.progress.abandon(e.id)
		r.opts.Log.Error("engine failed", "engine", e.sweep().Label(), "reason", err)
	}
}
