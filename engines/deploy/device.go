package deploy

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/piwwbench/piwwbench/engines"
)

// A Device is the wake words that a configuration file sets up. It comes from [ReadDevice].
type Device struct {
	// optional says that the file has another use too, such as a listener's timers. It is
	// then a warning and no error if none of its words is measured.
	optional bool

	file  string
	words []word
	notes []string
}

// ReadDevice reads the file that is given, if any. listening says that a mycroft.conf also gives a listener's settings.
func ReadDevice(esphomeYAML, mycroftConf string, listening bool) (*Device, error) {
	switch {
	case esphomeYAML != "" && mycroftConf != "":
		return nil, errors.New("give an ESPHome YAML or a mycroft.conf, not both")
	case esphomeYAML != "":
		return readESPHome(esphomeYAML)
	case mycroftConf == "":
		return nil, nil
	}
	d, err := readMycroftConf(mycroftConf)
	if err != nil {
		return nil, err
	}
	d.optional = listening
	return d, nil
}

// A word is one model that a device runs.
type word struct {
	// name is what the file calls it, and keywords are what it may be listening for, the likeliest first.
	name     string
	keywords []string
	spec     engines.Spec
	target   string
	// aside says why the word does not wake the device. It is still measured when it is the only one for the keyword.
	aside string
	// notes are for when it is measured.
	notes []string
	// err keeps it from being measured. It wraps errUnsupported unless the user can mend it.
	err error
}

var errUnsupported = errors.New("piwwbench cannot run it")

// A Choice is what a command measures.
type Choice struct {
	Keyword string
	Specs   []engines.Spec
	Target  string
	// Configured means that the specs are the device's. One without a setting is at its model's own.
	Configured bool
	// Warnings name all that the file configures and is not measured as it says.
	Warnings []string
}

// Choose completes what the user asked for from the device's file. The user's own specs come before the file's.
// spoken is the keyword of the audio, if that is known. With neither that nor a keyword, the file's first
// wake word is taken. A nil Device changes nothing.
func (d *Device) Choose(asked Choice, spoken string) (Choice, error) {
	c := asked
	c.Keyword = cmp.Or(asked.Keyword, spoken)
	if d == nil {
		return c, nil
	}
	if len(asked.Specs) > 0 {
		return d.without(c, "the engine that you gave is measured in its place")
	}
	c.Keyword = cmp.Or(c.Keyword, d.firstKeyword())
	wanted := d.wordsFor(engines.NormalKeyword(c.Keyword), asked.Keyword != "")
	var measured []int
	for _, i := range wanted {
		w := d.words[i]
		if w.mendable() {
			return c, fmt.Errorf("%s: %s: %w", d.file, w.name, w.err)
		}
		if w.err == nil && (len(measured) == 0 || w.target == d.words[measured[0]].target) {
			measured = append(measured, i)
		}
	}
	if len(measured) == 0 {
		return d.without(c, "")
	}
	c.Target = d.words[measured[0]].target
	if asked.Target != "" && asked.Target != c.Target {
		return c, fmt.Errorf("%s is not a configuration for %s: leave out --deploy", d.file, asked.Target)
	}
	c.Configured = true
	for _, note := range d.notes {
		d.warn(&c, "%s", note)
	}
	for i, w := range d.words {
		if slices.Contains(measured, i) {
			d.add(&c, w, len(measured) > 1)
		} else {
			d.warn(&c, "%s is not measured: %s", w.name, w.whyNot(c.Keyword))
		}
	}
	return c, nil
}

// firstKeyword is that of the first wake word or, in a file that has none, of the first word. It is empty if there is none to measure.
func (d *Device) firstKeyword() string {
	anyWakes := slices.ContainsFunc(d.words, func(w word) bool { return w.aside == "" })
	for _, w := range d.words {
		if (w.aside == "" || !anyWakes) && (w.err == nil || w.mendable() || !d.optional) {
			return w.keywords[0]
		}
	}
	return ""
}

func (w word) mendable() bool { return w.err != nil && !errors.Is(w.err, errUnsupported) }

func (w word) isFor(keyword string) bool {
	return slices.Contains(w.keywords, engines.NormalKeyword(keyword))
}

// wordsFor gives the indexes of a keyword's words. A user's model may have any name, so the only one is taken for a keyword that the user named.
func (d *Device) wordsFor(keyword string, named bool) []int {
	var waking, aside, all []int
	for i, w := range d.words {
		switch {
		case w.isFor(keyword) && w.aside == "":
			waking = append(waking, i)
		case w.isFor(keyword):
			aside = append(aside, i)
		case w.aside == "":
			all = append(all, i)
		}
	}
	switch {
	case len(waking) > 0:
		return waking
	case len(aside) == 0 && named && len(all) == 1 && d.words[all[0]].spec.Options["model"] != "":
		return all
	}
	return aside
}

func (d *Device) add(c *Choice, w word, label bool) {
	if label {
		w.spec.Label = fmt.Sprintf("%d %s", len(c.Specs)+1, w.name)
	}
	c.Specs = append(c.Specs, w.spec)
	if !w.isFor(c.Keyword) {
		d.warn(c, "%s is taken to be the model of %q", w.name, c.Keyword)
	}
	if w.aside != "" {
		d.warn(c, "%s is measured, but %s", w.name, w.aside)
	}
	for _, note := range w.notes {
		d.warn(c, "%s: %s", w.name, note)
	}
}

func (w word) whyNot(keyword string) string {
	switch {
	case w.aside != "" && !w.isFor(keyword):
		return w.aside
	case w.err != nil && (w.isFor(keyword) || !w.mendable()):
		return w.err.Error()
	case !w.isFor(keyword):
		return fmt.Sprintf("it needs the keyword %q, and recordings of that", w.keywords[0])
	}
	return cmp.Or(w.aside, "a run has one trigger rule, and its plug-in has another")
}

// without is the choice when none of the file's words is measured, for one reason or each for its own.
func (d *Device) without(c Choice, reason string) (Choice, error) {
	if len(d.words) == 0 && !d.optional {
		return c, fmt.Errorf("%s sets up no wake word, and its other settings are for a run through listeners only", d.file)
	}
	if reason != "" && !d.optional {
		return c, fmt.Errorf("%s names the engine: leave out either that file, or the engines and models that you gave", d.file)
	}
	var reasons []string
	for _, w := range d.words {
		reasons = append(reasons, fmt.Sprintf("%s is not measured: %s", w.name, cmp.Or(reason, w.whyNot(c.Keyword))))
	}
	if !d.optional {
		return c, fmt.Errorf("%s has nothing to measure:\n  %s", d.file, strings.Join(reasons, "\n  "))
	}
	for _, reason := range reasons {
		d.warn(&c, "%s", reason)
	}
	if len(reasons) > 0 && reason == "" {
		d.warn(&c, "piwwbench's own engines listen in place of the file's, so this says nothing of the device's wake word")
	}
	return c, nil
}

func (d *Device) warn(c *Choice, format string, args ...any) {
	c.Warnings = append(c.Warnings, d.file+": "+fmt.Sprintf(format, args...)+".")
}

// keywordsOf gives the names as keywords, without those that are empty. There is always one.
func keywordsOf(names ...string) (keywords []string) {
	for _, name := range names {
		if keyword := engines.NormalKeyword(name); keyword != "" {
			keywords = append(keywords, keyword)
		}
	}
	if keywords == nil {
		return []string{"unnamed"}
	}
	return keywords
}
