// Package capture keeps the folder in which a watch saves what woke it.
//
// An event is a moment at which an engine fired, or nearly did. Its clip is a WAV file that
// is named by its time. A person gives each event a label, which says whether the word was spoken.
//
// The manifest, captures.jsonl, has a line for each event, each label, and now and then the
// hours listened. A later line overrules an earlier one, and a torn one is passed over. Manifests
// that were collected from a device lie beside it as captures.NAME.jsonl, and are read first.
// Whoever changes the folder holds its lock, so a watch and a review can work at once.
package capture

import (
	"fmt"
	"regexp"
	"time"
)

// A Label is a person's verdict on an event.
type Label string

// The labels. Unsure counts as unknown in a rate, as Unlabelled does, but keeps the clip from being pruned.
const (
	Unlabelled Label = ""
	Word       Label = "word"
	NotWord    Label = "not-word"
	Unsure     Label = "unsure"
)

// Check refuses any other text.
func (l Label) Check() error {
	if l != Unlabelled && l != Word && l != NotWord && l != Unsure {
		return fmt.Errorf("%q is not a label: use %s, %s or %s", l, Word, NotWord, Unsure)
	}
	return nil
}

// An Engine is one model at one setting, on one kind of input. Each has a rate of its own.
type Engine struct {
	Label   string `json:"engine"`
	Keyword string `json:"keyword"`
	// Spec has the options, and no setting. SHA256 is that of the model, where the engine has a file for one.
	Spec    string  `json:"spec"`
	Model   string  `json:"model"`
	SHA256  string  `json:"sha256,omitempty"`
	Setting float64 `json:"setting"`
	// Rule names the software whose trigger rule applied, if any.
	Rule string `json:"rule,omitempty"`
	// Source is "microphone" or "replay".
	Source string `json:"source"`
}

// A Hearing is what one engine made of an event.
type Hearing struct {
	Engine
	Fired bool `json:"fired"`
	// Score is the highest. An engine that only decides has none.
	Score *float64 `json:"score,omitempty"`
	// Tried means that stricter settings were tried. SparedAt is then the first
	// of the engine's sweep at which it does not fire, or nil if it fires at all of them.
	Tried    bool     `json:"tried,omitempty"`
	SparedAt *float64 `json:"spared_at,omitempty"`
}

// An Event has only its file and its time if the manifest does not list it.
type Event struct {
	File string    `json:"file"`
	Time time.Time `json:"time"`
	// Mark is the detection's place in the clip, in seconds. It is 0 where that is the clip's end.
	Mark float64 `json:"mark,omitempty"`
	// Own is there when the clip also holds some of the event before or after. The label is of this part alone.
	Own *Part `json:"own,omitempty"`
	// Pressed means that the button was pressed, which says "I just said the word".
	Pressed bool      `json:"pressed,omitempty"`
	Engines []Hearing `json:"engines,omitempty"`
	Label   Label     `json:"label,omitempty"`
	// Deleted means that a person took the clip away. The event still counts in the rates.
	Deleted bool `json:"deleted,omitempty"`
	// HasClip is false once the clip is deleted or pruned.
	HasClip bool `json:"-"`
}

// A Part is a stretch of a clip, in seconds.
type Part struct {
	From float64 `json:"from"`
	To   float64 `json:"to"`
}

// FiredBy lists the labels of the engines that fired.
func (e *Event) FiredBy() (labels []string) {
	for _, h := range e.Engines {
		if h.Fired {
			labels = append(labels, h.Label)
		}
	}
	return labels
}

func (e *Event) isCloseCall() bool { return len(e.Engines) > 0 && e.FiredBy() == nil }

// A Listening is an engine's totals since it first listened into a folder. They outlast pruning.
type Listening struct {
	Engine
	// Since tells these totals from those of a folder that was emptied.
	Since   time.Time `json:"since"`
	Seconds float64   `json:"seconds"`
	// Events is how often it fired, whether or not a clip could be saved.
	Events int `json:"events"`
}

// timeLayout starts a clip's name, which so sorts by time. Further clips of one second have a number after it.
const timeLayout = "20060102T150405Z"

var clipName = regexp.MustCompile(`^(\d{8}T\d{6}Z)(?:-\d{1,6})?\.wav$`)

// TimeOf reads the name of a clip, and reports false for any other.
func TimeOf(name string) (time.Time, bool) {
	match := clipName.FindStringSubmatch(name)
	if match == nil {
		return time.Time{}, false
	}
	at, err := time.Parse(timeLayout, match[1])
	return at, err == nil
}
