package report

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"html/template"
	"net/url"
	"os"
	"path/filepath"
	"slices"

	"github.com/piwwbench/piwwbench/metrics"
)

const (
	// mostAudioBytes is two minutes. A larger file gets no player.
	mostAudioBytes = 4 << 20
	// mostUnplayable is how many events without audio a list shows.
	mostUnplayable = 30
)

// eventKinds give each kind's listed events, and how many there were in all.
var eventKinds = []struct {
	title, verb string
	of          func(*metrics.Detail, metrics.Point) ([]metrics.Event, int)
}{
	{"Missed clips", "Missed by", func(d *metrics.Detail, p metrics.Point) ([]metrics.Event, int) { return d.Missed, p.Misses }},
	{"False alarms", "Woke", func(d *metrics.Detail, p metrics.Point) ([]metrics.Event, int) { return d.FalseAlarms, p.FalseAlarms }},
	{"Accepted near misses", "Accepted by", func(d *metrics.Detail, _ metrics.Point) ([]metrics.Event, int) {
		if d.NegativesAccepted == nil {
			return d.Accepted, 0
		}
		return d.Accepted, d.NegativesAccepted.Count
	}},
}

func checkAudioNames(r *metrics.Results) error {
	for _, c := range r.Curves {
		for _, e := range slices.Concat(c.Detail.Events()...) {
			if e.Audio != "" && !filepath.IsLocal(e.Audio) {
				return fmt.Errorf("the results name the audio %q, which is outside the run's folder", e.Audio)
			}
		}
	}
	return nil
}

// A clipList is one kind of event in one condition. A clip that several engines got wrong is in it once.
type clipList struct {
	Title, Verb string
	Clips       []*clip
	Playable    int
	// More is the number of clips that are not shown. Cut names the engines with more events than the results list.
	More int
	Cut  []string
}

func (l clipList) Total() int { return len(l.Clips) + l.More }

type clip struct {
	metrics.Event
	Engines []string
	// Player numbers the page's player of the audio, from 1. Folder is set for the one clip that holds that player.
	Player int
	Folder *os.Root
}

func (p runPage) ClipLists() (lists []clipList) {
	players := map[string]int{}
	for _, kind := range eventKinds {
		for _, condition := range p.Conditions {
			l := clipList{Title: kind.title + ", " + condition.Name, Verb: kind.verb}
			seen := map[metrics.Event]*clip{}
			for _, c := range p.detailed(condition.Name) {
				events, total := kind.of(c.Detail, pointAt(c, c.Detail.Setting))
				if total > len(events) {
					l.Cut = append(l.Cut, fmt.Sprintf("%s (%d of %d)", c.Engine, len(events), total))
				}
				for _, e := range events {
					place := metrics.Event{File: e.File, Segment: e.Segment, Start: e.Start, End: e.End}
					if p.Options.Room != "" {
						place.Audio = e.Audio // engines may have heard different takes
					}
					if seen[place] == nil {
						seen[place] = &clip{Event: e}
						l.Clips = append(l.Clips, seen[place])
					}
					shared := seen[place]
					shared.Audio, shared.Engines = cmp.Or(shared.Audio, e.Audio), append(shared.Engines, c.Engine)
				}
			}
			if len(l.Clips) > 0 {
				l.arrange(p.folder, players)
				lists = append(lists, l)
			}
		}
	}
	return lists
}

// arrange gives out players, and puts first the clips that have one and that fooled the most engines.
func (l *clipList) arrange(folder *os.Root, players map[string]int) {
	for _, c := range l.Clips {
		name := filepath.Clean(c.Audio)
		if players[name] == 0 && playable(folder, c.Audio) {
			players[name], c.Folder = len(players)+1, folder
		}
		if c.Player = players[name]; c.Player > 0 {
			l.Playable++
		}
	}
	slices.SortStableFunc(l.Clips, func(a, b *clip) int {
		return cmp.Or(cmp.Compare(min(b.Player, 1), min(a.Player, 1)), cmp.Compare(len(b.Engines), len(a.Engines)))
	})
	l.More = max(0, len(l.Clips)-l.Playable-mostUnplayable)
	l.Clips = l.Clips[:len(l.Clips)-l.More]
}

// playable follows no link out of the folder, and takes nothing but a WAV file: the page may be mailed.
func playable(folder *os.Root, name string) bool {
	if folder == nil || name == "" {
		return false
	}
	if info, err := folder.Stat(name); err != nil || !info.Mode().IsRegular() || info.Size() > mostAudioBytes {
		return false
	}
	f, err := folder.Open(name)
	if err != nil {
		return false
	}
	defer f.Close()
	var head [12]byte
	_, err = f.ReadAt(head[:], 0)
	return err == nil && string(head[:4]) == "RIFF" && string(head[8:]) == "WAVE"
}

// Source reads the audio as the page is written, so that one clip is in memory at a time.
func (c *clip) Source() (template.HTMLAttr, error) {
	wav, err := c.Folder.ReadFile(c.Audio)
	return template.HTMLAttr(`src="data:audio/wav;base64,` + base64.StdEncoding.EncodeToString(wav) + `"`), err
}

// Link leads to the file beside the page. A link that held the audio would double the page's size.
func (c *clip) Link() string { return (&url.URL{Path: filepath.ToSlash(c.Audio)}).String() }
