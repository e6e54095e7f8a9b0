package report

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/piwwbench/piwwbench/metrics"
)

// mostPhrases is how many a terminal names for one engine.
const mostPhrases = 8

// A confusion is the near misses that woke an engine at its advised setting, the surest first.
type confusion struct {
	Engine  string
	Phrases []metrics.Share
	// Tried is the number of different phrases that it heard.
	Tried int
}

// confusions gives each phrase its count in the condition where it woke the engine most. It is empty if no near miss has a phrase.
func confusions(r *metrics.Results) (list []confusion) {
	for _, a := range r.AdviceAt(r.RankedAt) {
		worst := map[string]metrics.Share{}
		for _, condition := range r.Conditions {
			d := r.CurveOf(a.Engine, condition.Name).Detail
			if d == nil || d.Setting != a.Setting {
				continue
			}
			for _, s := range d.AcceptedByPhrase {
				if s.Rate >= worst[s.Name].Rate {
					worst[s.Name] = s
				}
			}
		}
		if len(worst) == 0 {
			continue
		}
		woke := slices.DeleteFunc(slices.Collect(maps.Values(worst)), func(s metrics.Share) bool { return s.Count == 0 })
		slices.SortFunc(woke, func(x, y metrics.Share) int { return cmp.Or(cmp.Compare(y.Rate, x.Rate), cmp.Compare(x.Name, y.Name)) })
		list = append(list, confusion{a.Engine, woke, len(worst)})
	}
	return list
}

func (p runPage) Confusions() []confusion { return confusions(p.Results) }

func confusionsTable(b *bytes.Buffer, r *metrics.Results) {
	rows := [][]string{{"ENGINE", "PHRASES", "WHICH, AND IN HOW MANY OF THEIR TAKES"}}
	for _, c := range confusions(r) {
		var named []string
		for _, s := range c.Phrases[:min(len(c.Phrases), mostPhrases)] {
			named = append(named, fmt.Sprintf("%q %d/%d", s.Name, s.Count, s.Total))
		}
		if len(c.Phrases) > mostPhrases {
			named = append(named, "and more in the report")
		}
		rows = append(rows, []string{c.Engine, fmt.Sprintf("%d of %d", len(c.Phrases), c.Tried), strings.Join(named, ", ")})
	}
	if len(rows) > 1 {
		b.WriteString("\nnear misses that wake each engine at that setting\n")
		writeRows(b, filledColumns(rows))
	}
}
