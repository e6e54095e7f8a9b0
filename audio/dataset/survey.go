package dataset

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/piwwbench/piwwbench/audio/dataset/internal/words"
	"github.com/piwwbench/piwwbench/audio/dataset/table"
)

// A heading is what a column's name promises. Its cells have the last word.
type heading int

const (
	unknownHeading heading = iota
	// describingHeading never says which word is spoken, even if the speaker is called Alexa.
	describingHeading
	// flagHeading, such as is_hotword, says yes or no.
	flagHeading
	// labelHeading, such as label or wake_word, says yes or no, or gives the word.
	labelHeading
	// looseHeading, such as type, may be a label or anything else.
	looseHeading
)

// promisesLabels reports whether a column under the heading should say which rows are the keyword.
func (h heading) promisesLabels() bool { return h == flagHeading || h == labelHeading }

// These are matched against a column's name without its spaces and punctuation.
var (
	flagPattern  = regexp.MustCompile(`^(?:(?:is|has|contains)(?:` + wakeWord + `|positive|target|trigger)|positive|` + wakeWord + `present)$`)
	labelPattern = regexp.MustCompile(`^(?:(?:event|class|true|target)?labels?\d*|labelname|labelid|class(?:name|id)?|target(?:word)?|` + wakeWord +
		`(?:id|label)?|words?|wrd|phrase|utterance|groundtruth|truth|(?:normali[sz]ed|raw|original)(?:text|transcription)|text|sentence|transcripts?|transcription)$`)
	loosePattern      = regexp.MustCompile(`^(?:category|type|kind|tag|group|event|annotation|prompt|command|content|y|(?:sample|clip)type)$`)
	describingPattern = regexp.MustCompile(`speaker|person|^user|worker|client|^name$|^id$|device|^mic|room|scene|distance|accent|gender|^sex$|^age$|locale|language|` +
		`^notes?$|comment|source|dataset|engine|model|voice|date|split|^set$|score|size|licen[cs]e|author|title|url|rate$|^sr$|channels|snr|md5|sha|votes`)
)

func (v vocabulary) headingOf(name string) heading {
	text := joined(nameWords(name))
	switch {
	case flagPattern.MatchString(text), v.joined != "" && slices.Contains([]string{v.joined, "is" + v.joined, "has" + v.joined}, text):
		return flagHeading
	case labelPattern.MatchString(text):
		return labelHeading
	case loosePattern.MatchString(text):
		return looseHeading
	case text == "", describingPattern.MatchString(text):
		return describingHeading
	default:
		return unknownHeading
	}
}

// An answer is what a cell says to "is this the keyword?".
type answer int

const (
	// blank is an empty cell.
	blank answer = iota
	// yes and no are 1 and 0, true and false, and the like.
	yes
	no
	// theKeyword is the word itself, or "positive".
	theKeyword
	// notTheKeyword is "negative", "not alexa" and the like.
	notTheKeyword
	otherNumber
	otherText
	answers
)

func (v vocabulary) answerOf(cell string) answer {
	if cell == "" {
		return blank
	}
	if n, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64); err == nil {
		switch n {
		case 1:
			return yes
		case 0, -1:
			return no
		default:
			return otherNumber
		}
	}
	const sentenceSpaces = 4 // no name of a class has so many, and a sentence can be read faster
	if strings.Count(cell, " ") >= sentenceSpaces && !v.keyword.In(cell) {
		return otherText
	}
	switch s := v.senseOf(cell); {
	case s.isKeyword(), strings.EqualFold(cell, "target"):
		return theKeyword
	case s == negativeName:
		return notTheKeyword
	}
	switch strings.ToLower(cell) {
	case "true", "t", "yes", "y":
		return yes
	case "false", "f", "no", "n":
		return no
	default:
		return otherText
	}
}

// A column is what one column of a table was found to hold.
type column struct {
	name    string
	heading heading
	counts  [answers]int
	// spoken counts the rows whose transcript or label gives the keyword, and agreed those of them that say yes here.
	spoken, agreed int
	// seen has the answers of the first different cells, which spares reading each again.
	seen map[string]answer
	// numbers are the first cells that may be times or scores.
	numbers []float64
}

// maxSeen is enough for the vocabulary of a corpus of single words.
const maxSeen = 50_000

func (c *column) answer(v vocabulary, cell string) answer {
	a, ok := c.seen[cell]
	if !ok {
		if a = v.answerOf(cell); len(c.seen) < maxSeen {
			c.seen[strings.Clone(cell)] = a
		}
	}
	return a
}

// only reports whether the column has cells, and all give one of the answers.
func (c *column) only(allowed ...answer) bool {
	var cells int
	for a := yes; a < answers; a++ {
		if c.counts[a] > 0 && !slices.Contains(allowed, a) {
			return false
		}
		cells += c.counts[a]
	}
	return cells > 0
}

func (c *column) hasFractions() bool {
	return slices.ContainsFunc(c.numbers, func(n float64) bool { return n != math.Trunc(n) })
}

// examples returns the different cells with an answer, sorted.
func (c *column) examples(want answer) (cells []string) {
	for cell, a := range c.seen {
		if a == want {
			cells = append(cells, cell)
		}
	}
	slices.Sort(cells)
	return cells
}

// A survey is a first reading of a table, to learn what its columns mean.
type survey struct {
	rows int
	// columns are those that may say which rows are the keyword, besides the transcript.
	columns []*column
	byName  map[string]*column
	// transcripts are the first two that differ, and spellsKeyword is whether any holds the keyword.
	transcripts   []string
	spellsKeyword bool
	// timed is whether a column places clips in their files. unreadTimes sound as if they did, and hold times.
	timed       bool
	unreadTimes []string
	// starts are the first starts that have no end or duration. repeats is whether one file is on two rows running.
	starts  []float64
	repeats bool
}

const (
	// sampleRows is how many rows show what columns a table has.
	sampleRows = 1000
	// sampleNumbers is how many rows show whether a column holds times.
	sampleNumbers = 20
	// maxColumns bounds the survey of JSON whose keys change with every row.
	maxColumns = 1000
)

func (f *finder) survey(name string) (*survey, error) {
	s := &survey{byName: map[string]*column{}}
	var shape rowShape
	var previous string
	err := f.rows(name, func(r *table.Reader) bool {
		s.rows++
		s.repeats = s.repeats || previous != "" && rowFile(r) == previous
		previous = rowFile(r)
		shape.follow(r)
		s.noteTimes(r, shape.times)
		s.noteWords(f, r, shape.defining)
		// Most large tables have a transcript and no label, and need not be read twice.
		return s.rows < sampleRows || s.needsEveryRow(f)
	})
	return s, err
}

func (s *survey) needsEveryRow(f *finder) bool {
	if f.opts.Role == Positives && !f.keyword.Empty() && !s.spellsKeyword {
		return true
	}
	return slices.ContainsFunc(s.columns, func(c *column) bool { return c.heading != unknownHeading || s.transcripts == nil })
}

// emptyColumn returns a column of transcripts or labels that has no cell, in a table without transcripts.
func (s *survey) emptyColumn() string {
	for _, name := range table.TextColumns {
		if s.byName[name] != nil {
			return name
		}
	}
	for _, c := range s.columns {
		if c.heading.promisesLabels() && c.counts[blank] == s.rows {
			return c.name
		}
	}
	return ""
}

func (s *survey) noteTimes(r *table.Reader, times table.Times) {
	s.timed = s.timed || times.Start.Name != "" || times.End.Name != ""
	if times.Start.Name != "" && times.End.Name == "" && times.Duration.Name == "" && s.rows <= sampleNumbers {
		if start, err := table.Seconds(r.Get(times.Start.Name)); err == nil {
			s.starts = append(s.starts, start)
		}
	}
	for _, name := range times.Unread {
		if _, err := table.Seconds(r.Get(name)); err == nil && len(s.unreadTimes) < 2 && !slices.Contains(s.unreadTimes, name) {
			s.unreadTimes = append(s.unreadTimes, name)
		}
	}
}

func (s *survey) noteWords(f *finder, r *table.Reader, defining []string) {
	text := r.Get(table.TextColumns...)
	if text != "" && len(s.transcripts) < 2 && !slices.Contains(s.transcripts, words.Normal(text)) {
		s.transcripts = append(s.transcripts, words.Normal(text))
	}
	spoken := f.keyword.In(text)
	s.spellsKeyword = s.spellsKeyword || spoken
	for _, name := range r.Columns {
		if s.byName[name] == nil && len(s.byName) < maxColumns {
			c := &column{name: name, heading: f.names.headingOf(name), seen: map[string]answer{}}
			if name == "y" && !slices.Contains(r.Columns, "x") { // the class, unless it is a coordinate
				c.heading = labelHeading
			}
			s.byName[name] = c
			if c.heading != describingHeading && !slices.Contains(defining, name) && !slices.Contains(table.PathColumns, name) {
				s.columns = append(s.columns, c)
			}
		}
	}
	var agreeing []*column
	for _, c := range s.columns {
		cell := r.Get(c.name)
		if isAudio(cell) {
			continue
		}
		a := c.answer(f.names, cell)
		c.counts[a]++
		if s.rows <= sampleNumbers {
			if n, err := table.Seconds(cell); err == nil {
				c.numbers = append(c.numbers, n)
			}
		}
		spoken = spoken || a == theKeyword && c.heading != unknownHeading
		if a == yes {
			agreeing = append(agreeing, c)
		}
	}
	if spoken {
		for _, c := range s.columns {
			c.spoken++
		}
		for _, c := range agreeing {
			c.agreed++
		}
	}
}

// A rowShape is what a row's columns mean. It is worked out again only when they change, as they may in JSON.
type rowShape struct {
	columns, defining []string
	times             table.Times
}

func (s *rowShape) follow(r *table.Reader) {
	if !slices.Equal(s.columns, r.Columns) {
		s.columns = slices.Clone(r.Columns)
		s.defining = table.Defining(s.columns)
		s.times = table.TimesOf(s.columns)
	}
}
