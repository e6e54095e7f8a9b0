// Package synth makes a dataset for a word that nobody has recorded, with the speech synthesiser Piper.
//
// A take is the word, alone or before a command. A near miss is a phrase that sounds like
// it. A few minutes of everyday sentences go with them, so that a benchmark needs nothing else.
package synth

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/internal/disk"
	"github.com/piwwbench/piwwbench/internal/sphinx"
)

const (
	mostTakes      = 10_000
	mostNearMisses = 1_000
	longestPhrase  = 100
	// scratchName is hidden, so a dataset never includes what an interruption left there.
	scratchName = ".piper"
)

// Options say what to synthesise, and how.
type Options struct {
	// Keyword is as Piper is to read it. Phones, if given, say how it sounds, for the search for near misses.
	Keyword, Phones string
	Dir, Home       string
	Takes           int
	// Similar is how many near misses to find, beside the user's own NearMisses.
	Similar    int
	NearMisses []string
	Voices     []string
	Piper      string
	Seed       uint64

	Log      *slog.Logger
	Progress func(share float64, left time.Duration)
}

// A Summary says what the folder holds.
type Summary struct {
	// Sound is the pronunciation that near misses were found for, if any were.
	Sound      string
	NearMisses []string
	Clips      map[dataset.Role]int
	// Kept is how many of the clips were there already.
	Kept int
}

// Write makes the dataset, or those of its clips that the folder lacks.
func Write(ctx context.Context, o Options) (s Summary, err error) {
	if err := o.check(); err != nil {
		return s, err
	}
	program, err := findPiper(ctx, o.Piper)
	if err != nil {
		return s, err
	}
	keyword, nearMisses, err := o.chooseNearMisses()
	if err != nil {
		return s, err
	}
	s = Summary{NearMisses: nearMisses, Clips: map[dataset.Role]int{}}
	if o.Similar > 0 {
		s.Sound = keyword.sounds[0].String()
	}
	held, err := claim(o.Dir)
	if err != nil {
		return s, err
	}
	defer held.Close()
	voices := make([]voice, len(o.Voices))
	for i, name := range o.Voices {
		if voices[i], err = o.openVoice(ctx, name); err != nil {
			return s, err
		}
	}
	readings := plan(o, voices, keyword, nearMisses)
	// The manifest comes first, so that a benchmark of an unfinished folder names the clips that it lacks.
	if err := writeManifest(o.Dir, readings); err != nil {
		return s, err
	}
	started := time.Now()
	for i, r := range readings {
		for _, c := range r.clips {
			s.Clips[c.role]++
		}
		planned := len(r.clips)
		r.clips = slices.DeleteFunc(r.clips, func(c clip) bool {
			_, err := os.Stat(filepath.Join(o.Dir, c.path))
			return err == nil
		})
		s.Kept += planned - len(r.clips)
		if err := record(ctx, program, r, o.Dir); err != nil {
			return s, err
		}
		o.Progress(float64(i+1)/float64(len(readings)), time.Since(started)/time.Duration(i+1)*time.Duration(len(readings)-i-1))
	}
	return s, nil
}

func (o Options) check() error {
	switch {
	case o.Keyword == "" || o.Dir == "":
		return errors.New("give the word with --keyword, and a folder with --out")
	case o.Takes < 1 || o.Takes > mostTakes:
		return fmt.Errorf("--takes must be from 1 to %d", mostTakes)
	case o.Similar < 0 || o.Similar > beam:
		return fmt.Errorf("--similar must be from 0 to %d", beam)
	case len(o.NearMisses) > mostNearMisses:
		return fmt.Errorf("%d near misses are over the limit of %d", len(o.NearMisses), mostNearMisses)
	case len(o.Voices) == 0:
		return errors.New("--voice names no voice")
	}
	for _, phrase := range append([]string{o.Keyword}, o.NearMisses...) {
		// Piper takes a line break for the next clip, and [[ for the start of phonemes.
		odd := strings.ContainsFunc(phrase, unicode.IsControl) || strings.Contains(phrase, "[[") || !utf8.ValidString(phrase)
		if odd || !strings.ContainsFunc(phrase, unicode.IsLetter) || utf8.RuneCountInString(phrase) > longestPhrase {
			return fmt.Errorf("%.120q cannot be spoken: give one line of up to %d characters, with letters and without [[", phrase, longestPhrase)
		}
	}
	return nil
}

// chooseNearMisses returns the user's, and then those that the dictionary gives.
func (o Options) chooseNearMisses() (keyword target, phrases []string, err error) {
	files := sphinx.Find(o.Home)
	dict, err := readDictionary(files.Dictionary)
	if err != nil && o.Similar > 0 {
		return keyword, nil, fmt.Errorf("near misses are found with PocketSphinx's dictionary: %w; %s, or go without them with --similar 0", err, files.Hint)
	}
	if keyword, err = newTarget(o.Keyword, o.Phones, dict); err != nil {
		return keyword, nil, err
	}
	if i := slices.IndexFunc(o.NearMisses, keyword.isIn); i >= 0 {
		return keyword, nil, fmt.Errorf("the near miss %q holds %q or its sound, so an engine would be right to wake on it", o.NearMisses[i], o.Keyword)
	}
	all := slices.Clone(o.NearMisses)
	if o.Similar > 0 {
		if len(keyword.sounds) == 0 || keyword.sounds[0] == "" || len(keyword.sounds[0]) > mostPhones {
			return keyword, nil, fmt.Errorf(`the English dictionary has no pronunciation of up to %d phones for %q: give one, as in --phones "S N OW B OY", or go without its near misses with --similar 0`,
				mostPhones, o.Keyword)
		}
		language, err := files.OpenLanguage()
		if err != nil {
			return keyword, nil, fmt.Errorf("%w; %s", err, files.Hint)
		}
		defer language.Close()
		all = append(all, keyword.nearMisses(o.Similar, language.Chance)...)
	}
	for _, phrase := range all {
		if !slices.ContainsFunc(phrases, func(p string) bool { return strings.EqualFold(p, phrase) }) {
			phrases = append(phrases, phrase)
		}
	}
	return keyword, phrases, nil
}

// claim makes the folder, and keeps another command out of it.
func claim(dir string) (disk.Lock, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return disk.Lock{}, err
	}
	if err := checkFolder(dir); err != nil {
		return disk.Lock{}, err
	}
	held, err := disk.TryLock(dir)
	if err != nil {
		return held, fmt.Errorf("%s: %w", dir, err)
	}
	return held, nil
}

// record has Piper speak a reading's clips, and saves them.
func record(ctx context.Context, program piper, r reading, dir string) error {
	if len(r.clips) == 0 {
		return nil
	}
	scratch, err := filepath.Abs(filepath.Join(dir, scratchName))
	if err != nil {
		return err
	}
	if err := os.RemoveAll(scratch); err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	var lines []string
	for _, c := range r.clips {
		lines = append(lines, c.line)
	}
	spoken, err := program.speak(ctx, r, lines, scratch)
	if err != nil {
		return err
	}
	for i, c := range r.clips {
		if err := save(filepath.Join(dir, c.path), spoken[i], c.pitch); err != nil {
			return fmt.Errorf("saving %q: %w", c.line, err)
		}
	}
	return nil
}

// save copies Piper's file at the benchmark's sample rate, played back at a pitch in thousandths.
func save(to, from string, pitch int) error {
	d, err := audio.Open(from)
	if err != nil {
		return err
	}
	defer d.Close()
	samples, err := audio.Append(nil, d, int(audio.Samples(time.Minute)))
	if err != nil {
		return err
	}
	samples = audio.Resample(samples, audio.SampleRate*pitch/1000)
	if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
		return err
	}
	return audio.SaveWAV(to, samples, 0o644)
}
