package bench

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/piwwbench/piwwbench/audio/corpus"
	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/audio/pcm"
	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/engines/worker"
	"github.com/piwwbench/piwwbench/harness/listener"
	"github.com/piwwbench/piwwbench/internal/disk"
	"github.com/piwwbench/piwwbench/metrics"
)

// An entrant is an engine with the settings that it is measured at.
type entrant struct {
	*worker.Engine
	// id keys its stored firings. It covers all that can change one, and not the label, unless it is a service's.
	id       string
	settings []float64
	// passes are the settings that it is run at: all of them, or for an engine
	// that scores, one floor under all of them.
	passes []float64
	// scores is true when one pass serves all settings.
	scores bool
	// listener is the kind that the engine runs behind, if any. alone is then the engine without it.
	listener string
	// installed is the listener's package and version, unless it is a port.
	installed string
	alone     *entrant
	// voice is the detector that its deployed rule consults, if any. That is an entrant which has no curves.
	voice *entrant
	// paths are what it loads, and files is how those were when it got its id.
	paths []string
	files disk.Snapshot
}

// identify gives the key of an engine's firings. Stored runs depend on how it is made.
func identify(spec engines.Spec, label, keyword string, info engines.Info) string {
	options := maps.Clone(spec.Options)
	d, _ := engines.Lookup(spec.Name)
	for _, o := range d.Options {
		if o.Incidental {
			delete(options, o.Name)
		}
	}
	identity := fmt.Appendf(nil, "%q %q %q %q %q %d %t %q %q",
		spec.Name, keyword, options, info.Version, info.Runtime, info.FrameLength, info.Scores, info.Options, info.Files)
	if info.Service != "" {
		// A service does not tell its threshold, so only the label can tell two runs of it apart.
		identity = fmt.Appendf(identity, " %q", label)
	}
	sum := sha256.Sum256(identity)
	return fmt.Sprintf("%s-%x", spec.Name, sum[:8])
}

// voiceFloor is low enough that one pass of a voice detector serves any usual threshold.
const voiceFloor = 0.05

func newEntrant(e *worker.Engine, opts Options) *entrant {
	info := e.Info
	en := &entrant{Engine: e, id: identify(e.Spec, e.Label, opts.Keyword, info), settings: info.Sweep, paths: pathsOf(e)}
	en.files, _ = disk.TakeSnapshot(en.paths...) // checkFiles meets the same error

	switch {
	case len(e.Spec.Settings) > 0:
		// In the sweep's order, from least to most sensitive.
		en.settings = slices.Compact(slices.Sorted(slices.Values(e.Spec.Settings)))
		if info.Sweep[0] > info.Sweep[len(info.Sweep)-1] {
			slices.Reverse(en.settings)
		}
	case opts.MaxSettings > 0 && !info.Scores:
		en.settings = thin(info.Sweep, opts.MaxSettings)
	}
	en.passes, en.scores = en.settings, info.Scores
	if info.Scores {
		en.passes = []float64{e.Floor(min(slices.Min(en.settings), slices.Min(info.Sweep), info.DefaultSetting))}
	}
	if e.Voice != nil {
		en.voice = newEntrant(e.Voice, opts)
		en.voice.passes = []float64{e.Voice.Floor(min(voiceFloor, e.Rule.Voice.Threshold))}
		e.Rule.Voice.ID = en.voice.id
	}
	return en
}

// pathsOf lists what an engine loads: what it says, and the files that its options name.
func pathsOf(e *worker.Engine) []string {
	paths := slices.Clone(e.Info.Paths)
	d, _ := engines.Lookup(e.Spec.Name)
	for _, o := range d.Options {
		if path := e.Spec.Options[o.Name]; o.Path && !o.Incidental {
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// checkFiles notices a model that is trained again during a run. Each pass loads it anew, so the curve would be of two models.
func (e *entrant) checkFiles() error {
	now, err := disk.TakeSnapshot(e.paths...)
	if err != nil {
		return err
	}
	path := e.files.Changed(now)
	if path == "" {
		return nil
	}
	advice := "run the same command again to measure it as it is now"
	if e.Info.Measured == engines.MeasuredPlugin {
		advice += ". If the plug-in writes it, give it that path in an environment variable, or name the file *.log"
	}
	return fmt.Errorf("%s changed during the run: %s", path, advice)
}

// unidentified reports whether the engine may have changed, with the same id, since an earlier command.
func (e *entrant) unidentified() bool {
	ownLoop := e.listener != "" && (listener.PortVersion(e.listener) == "" || e.installed != "")
	return e.Info.Unidentified || e.Info.Service != "" || ownLoop
}

// sweep is the entrant as results know it.
func (e *entrant) sweep() metrics.Sweep {
	s := metrics.Sweep{Engine: e.Label, Listener: e.listener, Installed: e.installed, ID: e.id, Scores: e.scores, Settings: e.settings}
	if e.listener == "" {
		s.Rule = e.Rule
	}
	return s
}

// thin cuts the sweep into n equal parts and keeps the middle of each.
func thin(sweep []float64, n int) []float64 {
	n = min(n, len(sweep))
	kept := make([]float64, n)
	for i := range kept {
		kept[i] = sweep[(2*i+1)*len(sweep)/(2*n)]
	}
	return kept
}

// refuseEnrolled keeps an engine from being scored on a clip that it was made
// from, under whatever name or lossless format.
func refuseEnrolled(ctx context.Context, ready []*worker.Engine, positives []*dataset.Dataset) error {
	enrolled := map[string]string{}
	for _, e := range ready {
		for _, hash := range e.Info.Enrolled {
			enrolled[hash] = e.Label
		}
	}
	if len(enrolled) == 0 {
		return nil
	}
	for _, set := range positives {
		for _, clip := range set.Clips {
			if err := ctx.Err(); err != nil {
				return err
			}
			samples, err := set.Load(clip, corpus.MaxKeyword)
			if label := enrolled[pcm.Hash(samples)]; err == nil && label != "" {
				return fmt.Errorf("%s was enrolled on %s, so it cannot be scored on it: move the enrolment recordings out of the positives",
					label, set.File(clip))
			}
		}
	}
	return nil
}
