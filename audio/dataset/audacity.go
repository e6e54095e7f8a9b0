package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/dataset/internal/words"
	"github.com/piwwbench/piwwbench/audio/dataset/table"
	"github.com/piwwbench/piwwbench/internal/plain"
)

// Lengths in samples.
const (
	// pointReach is how far a word may lie on either side of a point label,
	// which people put at its start, middle or end.
	pointReach = 3 * audio.SampleRate / 2
	// labelMargin keeps background away from a label that was drawn too tightly.
	labelMargin = audio.SampleRate
	minStretch  = audio.SampleRate
)

var (
	labelExtensions = []string{".txt", ".labels"}
	// labelsSuffix is what may follow the recording's name in that of its label file.
	labelsSuffix = regexp.MustCompile(`[ ._-]+labels?$`)
	// trackName is a label file that is not named after a recording, as Audacity suggests it.
	trackName = regexp.MustCompile(`^(labels?|label track)[ _-]?\d*$`)
)

// audacity is the layout of long recordings with a label file beside each.
type audacity struct {
	base
	byRecording map[string]labelFile
}

type labelFile struct {
	name   string
	labels []table.Label
}

// pairLabels maps each text file that is named like labels to its recording.
func pairLabels(entries []fs.DirEntry) (pairs map[string]string, recordings []string) {
	var texts []string
	for _, e := range entries {
		switch name := e.Name(); {
		case e.IsDir() || isLitter(e):
		case isAudio(name):
			recordings = append(recordings, name)
		case hasExtension(name, labelExtensions):
			texts = append(texts, name)
		}
	}
	if texts == nil {
		return nil, recordings
	}
	pairs = map[string]string{}
	byName := map[string]string{}
	for _, name := range slices.Backward(recordings) {
		byName[strings.ToLower(name)] = name
		byName[strings.ToLower(stem(name))] = name
	}
	for _, text := range texts {
		name := strings.ToLower(stem(text))
		if recording, ok := byName[name]; ok {
			pairs[text] = recording
		} else if recording, ok := byName[labelsSuffix.ReplaceAllString(name, "")]; ok {
			pairs[text] = recording
		} else if len(recordings) == 1 && trackName.MatchString(name) {
			pairs[text] = recordings[0]
		}
	}
	return pairs, recordings
}

// takeFolder notes the labels of the folder's recordings.
func (a *audacity) takeFolder(dir string, entries []fs.DirEntry) ([]fs.DirEntry, bool) {
	pairs, _ := pairLabels(entries)
	for _, e := range entries {
		recording, ok := pairs[e.Name()]
		if !ok || a.given != "" && a.given != recording {
			continue
		}
		err := a.readLabels(path.Join(dir, e.Name()), path.Join(dir, recording))
		if !errors.Is(err, table.ErrNotLabels) && !errors.Is(err, fs.ErrNotExist) {
			a.fail(err)
		}
	}
	return entries, false
}

// takeAll lists the recording of a label file that was named. If a recording was named, it only notes its labels.
func (a *audacity) takeAll() bool {
	if isAudio(a.given) {
		entries, _ := fs.ReadDir(a.d.FS, ".") // a folder that cannot be listed shows no labels
		a.takeFolder(".", entries)
	}
	if !hasExtension(a.given, labelExtensions) || strings.HasSuffix(a.given, transcriptSuffix) {
		return false
	}
	recording, err := a.givenLabels()
	if err != nil {
		a.fail(err)
		return true
	}
	a.visitNamed(cmp.Or(recording, a.given))
	return true
}

// givenLabels returns the recording of a label file that was named, or "" for any other text.
func (a *audacity) givenLabels() (string, error) {
	entries, _ := fs.ReadDir(a.d.FS, ".") // a folder that cannot be listed shows no recording
	pairs, recordings := pairLabels(entries)
	recording := pairs[a.given]
	if recording == "" && len(recordings) == 1 {
		recording = recordings[0]
	}
	switch err := a.readLabels(a.given, recording); {
	case errors.Is(err, table.ErrNotLabels) && pairs[a.given] != "":
		return "", fmt.Errorf("%w: each line is a start, an end and a text, with tabs between them", err)
	case errors.Is(err, table.ErrNotLabels), errors.Is(err, plain.ErrEncoding) && a.decodes(a.given):
		return "", nil
	case err == nil && recording == "":
		return "", fmt.Errorf("%s holds labels, but which recording they mark is unclear: put it beside them as %s.wav", a.shown(a.given), stem(a.given))
	default:
		return recording, err
	}
}

// decodes reports whether a file is audio, which may have any extension.
func (a *audacity) decodes(name string) bool {
	dec, err := a.d.Open(Clip{Path: name})
	return err == nil && dec.Close() == nil
}

func (a *audacity) readLabels(name, recording string) error {
	return a.read(name, func(r io.Reader) error {
		labels, err := table.Labels(r)
		if other, ok := a.byRecording[recording]; ok && err == nil {
			return fmt.Errorf("%s has labels for the same recording: name the one to use", path.Base(other.name))
		}
		if err == nil {
			a.byRecording[recording] = labelFile{name, labels}
			a.labelled[recording] = true
		}
		return err
	})
}

// takeFile lists the parts of a file that has labels.
func (a *audacity) takeFile(c Clip) bool {
	file, ok := a.byRecording[c.Path]
	if !ok {
		return false
	}
	a.recognise("Audacity labels")
	switch length, err := a.measure(c); {
	case err != nil:
		a.d.skip(c, err)
	case a.describes():
		a.useLabels(c, file, length)
	default:
		a.useGaps(c, file.labels, length)
	}
	return true
}

func (a *audacity) usePart(c Clip, from, to int64) {
	c.Details = &Details{From: from, Length: to - from}
	a.use(c)
}

func span(l table.Label) (from, to int64) {
	if from, to = toSamples(l.Start), toSamples(l.End); from == to {
		return max(0, from-pointReach), to + pointReach
	}
	return from, to
}

// labelWords leaves off the number that tells takes apart, as in "Sound 12".
func labelWords(text string) string { return strings.TrimRight(words.Normal(text), "0123456789 ") }

// plainMark is a label that names no word, such as those that Audacity's Label Sounds makes.
var plainMark = regexp.MustCompile(`^(?:sound|label|take|clip|utterance|speech|word|region|marker|[a-z]|)$`)

// keywordLabels returns the test of which labels are the keyword. Notes may follow it, as in "alexa far".
func (a *audacity) keywordLabels(name string, labels []table.Label) (isKeyword func(table.Label) bool, err error) {
	says := func(l table.Label) bool { return a.names.senseOf(l.Text).isKeyword() }
	every := func(table.Label) bool { return true }
	isOne := func(l table.Label) bool { return l.Text == "1" }
	isZero := func(l table.Label) bool { return l.Text == "0" }
	// Two labels that say 0 and 1 may only be numbered.
	isFlags := len(labels) > 2 && slices.ContainsFunc(labels, isZero) && !slices.ContainsFunc(labels, func(l table.Label) bool { return !isOne(l) && !isZero(l) })
	switch {
	case isFlags && !a.everyRow:
		return isOne, nil
	case a.opts.Role == Negatives:
		return says, nil
	case a.keyword.Empty():
		return every, nil
	case slices.ContainsFunc(labels, says):
		return says, nil
	}
	var texts []string
	for _, l := range labels {
		texts = append(texts, labelWords(l.Text))
	}
	slices.Sort(texts)
	texts = slices.Compact(texts)
	if len(texts) == 1 && (plainMark.MatchString(texts[0]) || a.names.mayRespell(texts[0]) || a.names.senseOf(texts[0]) == conditionName) {
		if texts[0] != "" {
			a.warn("The labels in %s say %q, yet each is taken for %q.", a.shown(name), texts[0], a.opts.Keyword)
		}
		return every, nil
	}
	if len(texts) > 1 && a.given == "" {
		return says, nil // one recording among several may lack the keyword
	}
	return nil, fmt.Errorf("no label in %s says %q, and one says %.40q: write the keyword in its labels, or leave their texts empty", a.shown(name), a.opts.Keyword, texts[len(texts)-1])
}

func (a *audacity) useLabels(c Clip, file labelFile, length int64) {
	labels := slices.Compact(file.labels)
	a.leave(listedTwice, len(file.labels)-len(labels))
	isKeyword, err := a.keywordLabels(file.name, labels)
	if err != nil {
		a.fail(err)
		return
	}
	for i, l := range labels {
		from, to := span(l)
		if at := toSamples(l.Start); at == toSamples(l.End) {
			// A point reaches no more than halfway to its neighbours, so that it holds one word.
			if i > 0 && labels[i-1].End < l.Start {
				from = max(from, (toSamples(labels[i-1].End)+at)/2)
			}
			if i+1 < len(labels) && toSamples(labels[i+1].Start) > at+1 {
				to = min(to, (at+toSamples(labels[i+1].Start))/2)
			}
		}
		switch {
		case a.opts.Role == Negatives && isKeyword(l):
			a.leave(holdsKeyword, 1)
		case a.opts.Role == Positives && !isKeyword(l):
			a.leave(labelIsNotKeyword, 1)
		case toSamples(l.Start) >= length:
			a.d.skip(Clip{Path: file.name}, fmt.Errorf("the label at %g s is past the end of the recording, at %.2f s", l.Start, audio.Seconds(length)))
		default:
			a.usePart(c, from, min(to, length))
		}
	}
}

func (a *audacity) useGaps(c Clip, labels []table.Label, length int64) {
	spans := make([][2]int64, len(labels))
	for i, l := range labels {
		spans[i][0], spans[i][1] = span(l)
	}
	// A point reaches back past the start of the labels before it.
	for i := len(spans) - 2; i >= 0; i-- {
		spans[i][0] = min(spans[i][0], spans[i+1][0])
	}
	var from int64
	for _, s := range append(spans, [2]int64{length + labelMargin, 0}) {
		if to := min(s[0]-labelMargin, length); to-from >= minStretch {
			a.usePart(c, from, to)
		}
		from = max(from, s[1]+labelMargin)
	}
	a.leave("labelled stretches", len(labels))
}
