package metrics

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/internal/plain"
	"github.com/piwwbench/piwwbench/metrics/stats"
	"github.com/piwwbench/piwwbench/metrics/trigger"
)

// Format is the version of a run's folder that this release writes.
const Format = 1

// Results are the outcome of a benchmark, with what is needed to repeat it.
// They are stored as results.json.
type Results struct {
	Format   int       `json:"format"`
	Version  string    `json:"piwwbench"`
	Finished time.Time `json:"finished"`
	Keyword  string    `json:"keyword"`
	Options  Options   `json:"options"`
	Board    Board     `json:"board"`
	Corpus   Corpus    `json:"corpus"`
	// Shard is there for a part of a benchmark, which has no curves. Boards are those of a merged run's shards, in order.
	Shard  *Shard  `json:"shard,omitempty"`
	Boards []Board `json:"shard_boards,omitempty"`

	Conditions []Condition `json:"conditions"`
	Engines    []Engine    `json:"engines"`
	// Advice is grouped by target, and within it ranked.
	Advice []Advice `json:"advice"`
	// Curves are grouped by condition, and within it ranked at RankedAt false alarms per hour.
	Curves   []Curve `json:"curves"`
	RankedAt float64 `json:"ranked_at"`
	// Contrasts are in the order of the advice.
	Contrasts []Contrast `json:"contrasts,omitempty"`

	// Openings are there for a run through listeners.
	Openings []Opening `json:"openings,omitempty"`
	// Profile is the cost of each engine, at the setting that is advised for RankedAt. It may be nil.
	Profile *Profile `json:"profile,omitempty"`

	// Failed engines have no curves. Absent ones lack an installation or a model, and were not asked for.
	Failed   []Problem `json:"failed"`
	Absent   []Problem `json:"absent"`
	Warnings []string  `json:"warnings"`
	Work     Work      `json:"work"`
}

// Options are the choices that shape a benchmark's figures.
type Options struct {
	Seed        uint64    `json:"seed"`
	TailSeconds float64   `json:"tail_seconds"`
	Targets     []float64 `json:"targets"`
	// Sweep is "full" or "targeted". A targeted one is exact for the targets within TargetedAt.
	Sweep      string          `json:"sweep,omitempty"`
	TargetedAt *stats.Interval `json:"targeted_at,omitempty"`
	// Refined means that settings were added around the targets.
	Refined bool `json:"refined,omitempty"`
	// Deploy names the software whose trigger rules applied, if any.
	Deploy string `json:"deploy,omitempty"`
	// Room names the speaker and microphone of an acoustic run.
	Room string `json:"room,omitempty"`
	// Playable is the most events whose audio is kept for the report.
	Playable int `json:"playable,omitempty"`
}

// Board is the machine that measured.
type Board struct {
	Model       string `json:"model"`
	Arch        string `json:"arch"`
	Cores       int    `json:"cores"`
	MemoryBytes uint64 `json:"memory_bytes"`
	Kernel      string `json:"kernel"`
	Emulated    bool   `json:"emulated"`
}

// Corpus is the audio that was scored.
type Corpus struct {
	Keywords          int     `json:"keywords"`
	BackgroundClips   int     `json:"background_clips"`
	BackgroundSeconds float64 `json:"background_seconds"`
	// SilentSeconds is the digital silence in the background, which BackgroundSeconds leaves out.
	SilentSeconds float64 `json:"silent_seconds,omitempty"`
	// Negatives is the number of near-miss clips.
	Negatives int `json:"negatives,omitempty"`
	// Rooms is the number of measured impulse responses, without the noise that may lie among them. It is 0 with the built-in rooms.
	Rooms   int               `json:"rooms,omitempty"`
	Skipped []dataset.Skipped `json:"skipped"`
	// Cut are the interrupted recordings among the background and the noise. All the audio that they hold was used.
	Cut       []string `json:"cut,omitempty"`
	Synthetic bool     `json:"synthetic"`
	Segments  int      `json:"segments"`
	// KeywordSegments is how many of them, from the first, hold keywords. Runs from before there were conditions that need it lack it.
	KeywordSegments int `json:"keyword_segments,omitempty"`
	// Lost are the segments of an acoustic run that could not be recorded. They are scored in no condition.
	Lost     []LostSegment `json:"lost_segments,omitempty"`
	Plan     string        `json:"plan_sha256"`
	Datasets []Dataset     `json:"datasets"`
	LeftOut  []LeftOut     `json:"left_out,omitempty"`
}

// LostSegment is a segment that could not be recorded, and why.
type LostSegment struct {
	Segment int    `json:"segment"`
	Reason  string `json:"reason"`
}

// Dataset is one folder of the corpus.
type Dataset struct {
	// Role is "positives", "background", "noise", "negatives", "talkers" or "rooms".
	Role  string `json:"role"`
	Name  string `json:"name"`
	Clips int    `json:"clips"`
	// Listing is a hash of the clips' relative paths and sizes.
	Listing string `json:"listing_sha256"`
	// Layout is what the folder was taken for.
	Layout string `json:"layout,omitempty"`
	// Synthetic is how many of the clips are generated speech.
	Synthetic int `json:"synthetic_clips,omitempty"`
}

// Listed counts the clips that were listed for a role, and those of them that are generated speech.
func (c Corpus) Listed(role dataset.Role) (clips, synthetic int) {
	for _, d := range c.Datasets {
		if d.Role == string(role) {
			synthetic += d.Synthetic
			clips += d.Clips
		}
	}
	return clips, synthetic
}

// LeftOut is a number of sound clips that a dataset's rules kept from being used.
type LeftOut struct {
	Dataset string `json:"dataset"`
	Reason  string `json:"reason"`
	Clips   int    `json:"clips"`
}

// Condition is clean audio, or audio with a list of effects.
type Condition struct {
	Name string `json:"name"`
	// SNR is by peak frame energy, as asked for. RMSSNR is the mean over clips
	// of the ratio by RMS level that resulted. Both are nil unless one kind of audio is mixed in.
	SNR    *float64 `json:"snr_db,omitempty"`
	RMSSNR *float64 `json:"rms_snr_db,omitempty"`
	// Audio is a hash of every sample that the engines heard.
	Audio string `json:"audio_sha256"`
}

// Engine says exactly what ran under a label.
type Engine struct {
	Engine  string            `json:"engine"`
	Spec    string            `json:"spec"`
	Version string            `json:"version"`
	Runtime string            `json:"runtime"`
	Options map[string]string `json:"options,omitempty"`
	Files   map[string]string `json:"sha256,omitempty"`
	Note    string            `json:"note,omitempty"`
	// Rule is that of the software that the engine was scored as. It is nil for piwwbench's own.
	Rule *trigger.Deployed `json:"rule,omitempty"`
	// Model and VoiceModel are the user's own files, under a rule. They are nil for installed models.
	Model      *Model `json:"model,omitempty"`
	VoiceModel *Model `json:"voice_model,omitempty"`
	// DefaultSetting is the engine's or the model's own. It is nil for an engine that has no setting, and in runs from before it was stored.
	DefaultSetting *float64 `json:"default_setting,omitempty"`
	// ID keys the engine's firings in a run's folder, and Scores says that they have scores.
	ID     string `json:"id,omitempty"`
	Scores bool   `json:"scores,omitempty"`
}

// Model is what the lines to paste need to know of a model's files. The paths are absolute.
type Model struct {
	// Network is the .onnx or .tflite file that ran, and Manifest the .json that came with it, if any.
	Network  string `json:"network"`
	Manifest string `json:"manifest,omitempty"`
	// TFLite is a file of that kind beside an ONNX network, with the same name.
	TFLite string `json:"tflite,omitempty"`
	// Misnamed means that the manifest's "model" is not the network's path. Version is the manifest's.
	Misnamed bool `json:"misnamed,omitempty"`
	Version  int  `json:"version,omitempty"`
}

// Problem is an engine that did not run, and why.
type Problem struct {
	Engine string `json:"engine"`
	Reason string `json:"reason"`
}

// Work is what the last invocation did. A pass is one engine at one setting over one segment.
type Work struct {
	PassesComputed int `json:"passes_computed"`
	PassesReused   int `json:"passes_reused"`
	// EngineCPUSeconds is the time inside the engines' calls in those passes. They
	// ran side by side, so it is no basis for comparing their cost.
	EngineCPUSeconds float64 `json:"engine_cpu_seconds"`
}

// CurvesIn returns the curves of one condition, best first.
func (r *Results) CurvesIn(condition string) []Curve {
	var curves []Curve
	for _, c := range r.Curves {
		if c.Condition == condition {
			curves = append(curves, c)
		}
	}
	return curves
}

// CurveOf returns an engine's curve in a condition, or the zero Curve.
func (r *Results) CurveOf(engine, condition string) Curve {
	for _, c := range r.Curves {
		if c.Engine == engine && c.Condition == condition {
			return c
		}
	}
	return Curve{}
}

// EngineOf returns the engine with a label, or the zero Engine.
func (r *Results) EngineOf(label string) Engine {
	for _, e := range r.Engines {
		if e.Engine == label {
			return e
		}
	}
	return Engine{}
}

// Segments lists the segments that the run scores.
func (r *Results) Segments() iter.Seq[int] {
	return func(yield func(int) bool) {
		for segment := range cmp.Or(r.Shard, &Shard{}).Segments(r.Corpus.Segments) {
			lost := slices.ContainsFunc(r.Corpus.Lost, func(l LostSegment) bool { return l.Segment == segment })
			if !lost && !yield(segment) {
				return
			}
		}
	}
}

// Warn adds those warnings that the results do not have yet.
func (r *Results) Warn(warnings ...string) {
	for _, warning := range warnings {
		r.Warnings = appendNew(r.Warnings, warning)
	}
}

// Failure says what failed, or is nil: engines, or the recording of segments.
func (r *Results) Failure() error {
	err := failure(r.Failed)
	if r.Profile != nil {
		err = errors.Join(err, r.Profile.Failure())
	}
	if n := len(r.Corpus.Lost); n > 0 {
		err = errors.Join(err, fmt.Errorf("%d of %d segments could not be recorded", n, r.Corpus.Segments))
	}
	return err
}

func failure(failed []Problem) error {
	if len(failed) == 0 {
		return nil
	}
	var names []string
	for _, p := range failed {
		names = append(names, plain.Text(p.Engine))
	}
	return fmt.Errorf("%s failed", strings.Join(names, " and "))
}

// CheckFormat refuses stored data that this release does not understand.
func CheckFormat(format int) error {
	switch {
	case format > Format:
		return fmt.Errorf("format %d is from a newer piwwbench; this one reads up to format %d: upgrade it", format, Format)
	case format < 1:
		return fmt.Errorf("format %d was not written by piwwbench", format)
	}
	return nil
}

// Decode reads stored JSON, which is an object with a "format".
func Decode[T any](text []byte) (*T, error) {
	// A newer format is the better explanation of a field that does not fit, so it is checked first.
	var header struct {
		Format int `json:"format"`
	}
	if err := json.Unmarshal(text, &header); err != nil {
		return nil, err
	}
	if err := CheckFormat(header.Format); err != nil {
		return nil, err
	}
	v := new(T)
	return v, json.Unmarshal(text, v)
}
