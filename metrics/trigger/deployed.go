package trigger

import (
	"math"
	"slices"
)

// Deployed is how some software, such as ESPHome, turns a model's scores into detections. It is stored with results.
type Deployed struct {
	// Target is the name that the user gives, and Upstream the release whose rule this is.
	Target   string `json:"target"`
	Upstream string `json:"upstream"`
	// Step is the number of samples from one score to the next.
	Step int64 `json:"step_samples"`

	// Window is how many of a network's 8-bit outputs make a score, which is their mean times Scale. It is 0 for a model that gives scores.
	Window int     `json:"window,omitempty"`
	Scale  float64 `json:"scale,omitempty"`
	// Rows, if not 0, makes the rule ESPHome's, and is the number of feature rows in a step. Of what follows, only Voice then applies.
	Rows int `json:"rows,omitempty"`

	// Above means that a score must exceed the setting, and not just reach it.
	Above bool `json:"above,omitempty"`
	// Level is how many such scores make a detection. With Leaky, each other score takes one away, and a
	// detection starts the count again. Without it the count never falls, so the level delays only the first.
	Level int  `json:"trigger_level,omitempty"`
	Leaky bool `json:"leaky,omitempty"`
	// HoldOff is the number of samples after a detection in which scores are dropped.
	HoldOff int64 `json:"hold_off_samples,omitempty"`
	// Seconds is the pause as the software's own option gives it.
	Seconds float64 `json:"pause_seconds,omitempty"`
	// Lead is the number of samples of silence that the software gives its model before a stream, in whole steps.
	// WarmUp is the number of the stream's samples that it needs for its first score. A benchmark's own warm-up covers both.
	Lead   int64 `json:"lead_samples,omitempty"`
	WarmUp int64 `json:"warm_up_samples,omitempty"`
	// Voice is nil unless a voice detector must agree.
	Voice *Voice `json:"voice,omitempty"`
}

// Voice is a second model that vetoes detections while it hears no speech.
type Voice struct {
	// ID keys its scores in a run's folder. Model is its file, unless it is the standard one.
	ID        string  `json:"id,omitempty"`
	Model     string  `json:"model,omitempty"`
	Threshold float64 `json:"threshold"`
	// Window is there under ESPHome.
	Window int `json:"window,omitempty"`
}

// A Stream is a model's scores, each with the end of its step. A network's outputs are there
// for every step. Of other scores, those under the setting may be left out.
type Stream struct {
	Ends   []int64
	Scores []float64
}

// Add appends a step.
func (s *Stream) Add(end int64, score float64) {
	s.Ends = append(s.Ends, end)
	s.Scores = append(s.Scores, score)
}

// Forget drops the steps that end at or before a time.
func (s *Stream) Forget(until int64) {
	n, _ := slices.BinarySearch(s.Ends, until+1)
	s.Ends = slices.Delete(s.Ends, 0, n)
	s.Scores = slices.Delete(s.Scores, 0, n)
}

// within gives the scores of the steps that end after one time, and no later than another.
func (s Stream) within(after, until int64) []float64 {
	from, _ := slices.BinarySearch(s.Ends, after+1)
	to, _ := slices.BinarySearch(s.Ends, until+1)
	return s.Scores[from:to]
}

// Memory is how far back a rule looks in the voice detector's scores, in samples.
func (d *Deployed) Memory() int64 { return int64(d.Voice.Window+8) * d.Step }

// Quantize gives the 8-bit form in which ESPHome holds a cutoff.
func Quantize(cutoff float64) int { return int(cutoff * 255) }

// deafRows is how many feature rows ESPHome waits, at the start and after a detection.
const deafRows = 100

// A Detector applies a deployed rule to one stream, at one setting.
type Detector struct {
	rule    *Deployed
	setting float64

	// recent is a ring of the latest outputs, and heard counts all so far.
	recent     []int
	sum, heard int
	// deaf is the number of rows that ESPHome still waits for.
	deaf int

	count int
	// last is the end of the latest score that counted, and ready is when the hold-off ends.
	last, ready int64
	score       float64
}

// Start returns a Detector for a new stream.
func (d *Deployed) Start(setting float64) *Detector {
	return &Detector{rule: d, setting: setting, recent: make([]int, d.Window), deaf: deafRows, ready: d.WarmUp}
}

// Score is what the latest step's setting was held against.
func (d *Detector) Score() float64 { return d.score }

// Next takes the model's next step, and reports whether it is a detection. voice must reach up to that step.
func (d *Detector) Next(end int64, score float64, voice Stream) bool {
	r := d.rule
	if r.Rows > 0 {
		return d.nextOnESPHome(end, int(score), voice)
	}
	if d.score = score; r.Window > 0 {
		d.push(int(score))
		if d.score = float64(d.sum) * r.Scale / float64(r.Window); d.heard < r.Window {
			d.score = 0
		}
	}
	if d.score < d.setting || r.Above && d.score == d.setting || end < d.ready {
		return false
	}
	if r.Leaky {
		others := (end-d.last)/r.Step - 1
		d.count = int(max(0, int64(d.count)-others))
		d.last = end
	}
	if d.count++; d.count < r.Level {
		return false
	}
	if r.Leaky {
		d.count = 0
	}
	// openWakeWord debounces before it asks Silero, so a detection that is vetoed starts the pause too.
	d.ready = end + r.HoldOff
	return r.Voice == nil || slices.ContainsFunc(voice.within(end-7*r.Step, end-4*r.Step), func(v float64) bool { return v >= r.Voice.Threshold })
}

func (d *Detector) push(output int) {
	slot := &d.recent[d.heard%len(d.recent)]
	d.sum += output - *slot
	*slot = output
	d.heard++
}

// nextOnESPHome goes through the step's rows, of which the last brings the new output.
func (d *Detector) nextOnESPHome(end int64, output int, voice Stream) (detected bool) {
	r := d.rule
	cutoff := Quantize(d.setting)
	for row := 1; row <= r.Rows; row++ {
		now := end - r.Step
		if row == r.Rows {
			now = end
			d.push(output)
			d.score = float64(d.sum) / float64(255*r.Window)
		}
		// An output that came while ESPHome was deaf is judged as soon as it no longer is.
		unjudged := row == r.Rows || d.deaf > 0
		if latest := d.recent[(d.heard+r.Window-1)%r.Window]; latest < cutoff {
			d.deaf = max(0, d.deaf-1)
		}
		if unjudged && d.deaf == 0 && d.sum > cutoff*r.Window && r.hearsVoice(voice, now) {
			detected = true
			clear(d.recent)
			d.sum = 0
			d.deaf = deafRows
		}
	}
	return detected
}

// hearsVoice is ESPHome's test.
func (d *Deployed) hearsVoice(voice Stream, now int64) bool {
	if d.Voice == nil {
		return true
	}
	var sum float64
	for _, output := range voice.within(now-int64(d.Voice.Window)*d.Step, now) {
		sum += output
	}
	return int(sum) > Quantize(d.Voice.Threshold)*d.Voice.Window
}

// Detections gives what a [Detector] would for a whole stream. It passes over the
// stretches in which nothing can fire, since a benchmark asks at many settings.
func (d *Deployed) Detections(setting float64, model, voice Stream) (detections []int64) {
	detector := d.Start(setting)
	// A mean cannot reach the setting unless one of its outputs does.
	quiet := setting
	if d.Rows > 0 {
		quiet = float64(Quantize(setting))
	} else if d.Window > 0 {
		quiet = math.Floor(setting/d.Scale) - 1
	}
	var next int
	for i, score := range model.Scores {
		if score < quiet {
			continue
		}
		if skipped := i - d.Window - next; skipped > 0 {
			detector.heard += skipped
			detector.deaf = max(0, detector.deaf-skipped*d.Rows)
			next += skipped
		}
		for ; next <= i+d.Window && next < len(model.Scores); next++ {
			if detector.Next(model.Ends[next], model.Scores[next], voice) {
				detections = append(detections, model.Ends[next])
			}
		}
	}
	return detections
}
