package synth

import (
	"crypto/sha256"
	_ "embed"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/internal/rng"
	"github.com/piwwbench/piwwbench/metrics/store"
)

const (
	// takesPerReading is how many takes share a voice and a pace, and so one start of Piper.
	takesPerReading = 8
	// nearMissTakes is how often each near miss is said.
	nearMissTakes = 3
	// A pace is 75 to 115% in steps of 5, and a pitch 92 to 108% in steps of 0.1.
	slowestPace, paces   = 75, 9
	lowestPitch, pitches = 920, 161
)

// endings give a phrase different tunes.
var endings = []string{".", "?", "!", ","}

var commands = []string{
	"turn on the light.", "what time is it?", "set a timer for ten minutes.", "play some music.",
	"stop.", "how cold is it outside?", "add milk to the list.", "close the blinds.",
}

//go:embed sentences.txt
var sentences string

// A reading is one speaker at one pace.
type reading struct {
	voice   voice
	speaker int
	// pace is in percent of the voice's own.
	pace  int
	clips []clip
}

func (r reading) speakerName() string {
	if r.voice.speakers > 1 {
		return fmt.Sprintf("%s/%d", r.voice.name, r.speaker)
	}
	return r.voice.name
}

type clip struct {
	role dataset.Role
	// line is what Piper is given. phrase is the near miss that it is.
	line, phrase string
	hasCommand   bool
	// pitch, in thousandths, is how fast the clip is played back. It makes the speaker smaller or larger.
	pitch int
	// path has a hash of all that shapes the audio, so a file of that name need not be made again.
	path string
}

// plan shares out what is to be said.
func plan(o Options, voices []voice, keyword target, nearMisses []string) []reading {
	choice := func(purpose string, number, below int) int {
		return int(rng.New(o.Seed, fmt.Sprint("synth ", purpose, number)).Below(int64(below)))
	}
	readings := make([]reading, max((o.Takes+takesPerReading-1)/takesPerReading, min(len(voices), o.Takes)))
	for i := range readings {
		v := voices[i%len(voices)]
		readings[i] = reading{voice: v, speaker: choice("speaker", i, v.speakers), pace: slowestPace + 5*choice("pace", i, paces)}
	}
	taken := map[string]bool{}
	add := func(r *reading, c clip, number int) {
		c.pitch = lowestPitch + choice("pitch "+string(c.role), number, pitches)
		c.path = pathOf(*r, c)
		// Two readings may be alike by chance, and equal audio would count once.
		for taken[c.path] {
			c.pitch++
			c.path = pathOf(*r, c)
		}
		taken[c.path] = true
		r.clips = append(r.clips, c)
	}
	for i := range o.Takes {
		take := i / len(readings)
		c := clip{role: dataset.Positives, line: o.Keyword + endings[take/2%len(endings)]}
		if take%2 == 1 {
			c.line = o.Keyword + ", " + commands[(i%len(readings)+take/2)%len(commands)]
			c.hasCommand = true
		}
		add(&readings[i%len(readings)], c, i)
	}
	for i := range len(nearMisses) * nearMissTakes {
		phrase := nearMisses[i/nearMissTakes]
		add(&readings[i%len(readings)], clip{role: dataset.Negatives, line: phrase + endings[i%nearMissTakes], phrase: phrase}, i)
	}
	for i, line := range slices.DeleteFunc(strings.Split(strings.TrimSpace(sentences), "\n"), keyword.isIn) {
		add(&readings[i%len(readings)], clip{role: dataset.Background, line: line}, i)
	}
	return readings
}

func pathOf(r reading, c clip) string {
	hash := sha256.Sum256(fmt.Appendln(nil, r.voice.digest, r.speaker, r.pace, c.pitch, c.line))
	return path.Join(string(c.role), fmt.Sprintf("%s%x-%s.wav", dataset.SyntheticPrefix, hash[:6], store.FileName(strings.Join(wordsOf(c.line), " "))))
}
