package dataset

import (
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/capture"
)

// captures is the layout of a folder that a watch has saved into. The labels from its review say what each clip is.
type captures struct {
	base
	byFolder map[string]*capture.Contents
	// caughtBy are the engines that fired on the clips in use. It is nil while there are no such clips.
	caughtBy map[string]bool
}

func (l *captures) takeFolder(dir string, entries []fs.DirEntry) ([]fs.DirEntry, bool) {
	if !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return capture.IsManifest(e.Name()) }) {
		return entries, false
	}
	contents, err := capture.Read(l.d.FS, dir)
	if err != nil {
		l.fail(fmt.Errorf("%s: %w", l.shown(dir), err))
		return nil, true
	}
	l.byFolder[dir] = contents
	return entries, true
}

func (l *captures) takeFile(c Clip) bool {
	file := path.Base(c.Path)
	_, isCapture := capture.TimeOf(file)
	l.d.Private = l.d.Private || isCapture
	contents := l.byFolder[path.Dir(c.Path)]
	if contents == nil {
		return false
	}
	l.recognise("Captures")
	e := contents.Event(file)
	if objection := l.objectionTo(e, c); objection != "" {
		l.leave(objection, 1)
		return true
	}
	if l.caughtBy == nil {
		l.caughtBy = map[string]bool{}
	}
	for _, label := range e.FiredBy() {
		l.caughtBy[label] = true
	}
	if own := e.Own; own != nil && 0 <= own.From && own.From < own.To {
		c.Details = &Details{From: int64(own.From * audio.SampleRate), Length: int64((own.To - own.From) * audio.SampleRate)}
	}
	l.use(c)
	return true
}

func (l *captures) objectionTo(e *capture.Event, c Clip) string {
	wanted := capture.NotWord
	if l.opts.Role == Positives {
		wanted = capture.Word
	}
	otherWord := func(h capture.Hearing) bool { return !l.keyword.Empty() && !l.keyword.In(h.Keyword) }
	switch {
	case e == nil || !e.HasClip:
		return "not one of the folder's captures"
	case l.opts.Role == Noise, l.opts.Role == Background && !inNamedFolder(c):
		return "a capture, which is for --positives and --negatives"
	case slices.ContainsFunc(e.Engines, otherWord):
		return "captured for another keyword"
	case e.Label == capture.Unlabelled:
		return `not labelled yet in "piwwbench review"`
	case e.Label != wanted:
		return "labelled " + string(e.Label)
	}
	return ""
}

// finish says how the way in which the clips were chosen bends the figures.
func (l *captures) finish() {
	if l.caughtBy == nil {
		return
	}
	engines := "the engine that was listening"
	if len(l.caughtBy) > 0 {
		engines = strings.Join(slices.Sorted(maps.Keys(l.caughtBy)), " or ")
	}
	switch l.opts.Role {
	case Positives:
		l.warn("The positives in %s favour the engine that caught them (%s), since most words that it missed were never saved.", l.shown("."), engines)
	case Negatives:
		l.warn("The near misses in %s count against the engine that caught them (%s), since they are its own mistakes.", l.shown("."), engines)
	default:
		l.warn("The background in %s was saved because it woke an engine (%s), so its false alarms per hour are far above the room's.", l.shown("."), engines)
	}
}
