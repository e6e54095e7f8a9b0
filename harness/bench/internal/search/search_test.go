package search

import (
	"flag"
	"fmt"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/piwwbench/piwwbench/metrics/stats"
)

// A scripted engine answers for the cells that it has been run at, on ten hours of background.
type scripted struct {
	misses, alarms func(Cell) int
	measured       State
}

const hours = 10

func (s *scripted) Misses(c Cell) (int, bool) {
	return s.misses(c), slices.Contains(s.measured.Kept, c.Setting)
}

func (s *scripted) Alarms(c Cell, limit int) (stats.Alarms, bool) {
	reached, started := s.measured.Limits[c]
	if s.alarms(c) > reached {
		return stats.Alarms{Count: reached + 1}, started && reached >= limit
	}
	return stats.Alarms{Count: s.alarms(c), Hours: hours}, started
}

// finish measures what the search asks for, or with full, all of every setting that it names.
func (s scripted) finish(search Search, full bool) State {
	for _, target := range search.Targets {
		search.Allowed = append(search.Allowed, map[bool]int{true: NoLimit, false: int(target * hours)}[full])
	}
	for {
		s.measured = search.Run(&s)
		for i := 0; full && i < len(s.measured.Settings)*search.Conditions; i++ {
			s.measured.Limits[Cell{i % search.Conditions, s.measured.Settings[i/search.Conditions]}] = NoLimit
		}
		if s.measured.Done {
			return s.measured
		}
	}
}

// whole reports whether a cell heard all the background.
func (s scripted) whole(state State, c Cell) bool {
	limit, started := state.Limits[c]
	return started && s.alarms(c) <= limit
}

func (s scripted) fewestMisses(state State, condition int, target float64) int {
	fewest := math.MaxInt
	for _, setting := range state.Kept {
		if c := (Cell{condition, setting}); s.whole(state, c) && s.alarms(c) <= int(target*hours) {
			fewest = min(fewest, s.misses(c))
		}
	}
	return fewest
}

// advised applies the rule of advice to the settings that heard all the background in every condition.
func (s scripted) advised(state State, conditions int, target float64) float64 {
	nearest, fewest := math.NaN(), math.MaxInt
	for _, setting := range slices.Backward(state.Kept) {
		worst := 0
		for condition := range conditions {
			if c := (Cell{condition, setting}); s.whole(state, c) {
				worst = max(worst, s.alarms(c))
			} else {
				worst = math.MaxInt
			}
		}
		if worst < math.MaxInt && (stats.Alarms{Count: worst, Hours: hours}).Upper() <= target {
			return setting
		}
		if worst < fewest {
			nearest, fewest = setting, worst
		}
	}
	return nearest
}

func TestTargetedGivesTheFullSweepsAnswers(t *testing.T) {
	_, _ = flag.Set("rapid.seed", "8"), flag.Set("rapid.checks", "1500")
	rapid.Check(t, func(t *rapid.T) {
		search := Search{Halvings: rapid.IntRange(0, 3).Draw(t, "halvings"), Conditions: rapid.IntRange(1, 3).Draw(t, "conditions")}
		monotonic, least := rapid.Bool().Draw(t, "monotonic"), rapid.SampledFrom([]int{0, 0, 5, 25}).Draw(t, "least")
		// The tables give an answer for every hundredth, so for any setting that refining adds.
		var misses, alarms [3][]int
		for i := range search.Conditions {
			misses[i] = rapid.SliceOfN(rapid.IntRange(0, 12), 101, 101).Draw(t, "misses")
			alarms[i] = rapid.SliceOfN(rapid.IntRange(least, 30), 101, 101).Draw(t, "alarms")
			if monotonic {
				slices.SortFunc(misses[i], func(a, b int) int { return b - a })
				slices.Sort(alarms[i])
			}
		}
		engine := scripted{
			misses: func(c Cell) int { return misses[c.Condition][int(c.Setting*100)] },
			alarms: func(c Cell) int { return alarms[c.Condition][int(c.Setting*100)] },
		}
		for _, v := range slices.Sorted(slices.Values(rapid.SliceOfNDistinct(rapid.IntRange(0, 100), 1, 10, rapid.ID).Draw(t, "settings"))) {
			search.Settings = append(search.Settings, float64(v)/100)
		}
		descending := rapid.Bool().Draw(t, "descending")
		if descending {
			slices.Reverse(search.Settings)
		}
		for _, v := range slices.Sorted(slices.Values(rapid.SliceOfNDistinct(rapid.IntRange(1, 16), 1, 3, rapid.ID).Draw(t, "targets"))) {
			search.Targets = append(search.Targets, float64(v)/8)
		}
		full := engine.finish(search, true)
		search.Nested = monotonic && !descending && rapid.Bool().Draw(t, "nested")
		targeted := engine.finish(search, false)
		other := scripted{misses: func(Cell) int { return 0 }, alarms: engine.alarms}.finish(search, false)
		if !slices.Equal(full.Settings, targeted.Settings) || !slices.Equal(full.Settings, other.Settings) {
			t.Fatalf("settings %v, %v when targeted, and %v with other recordings", full.Settings, targeted.Settings, other.Settings)
		}
		// Also between the targets, where a report may be asked for later.
		for target := search.Targets[0]; target <= slices.Max(search.Targets); target += 0.125 {
			if want, got := engine.advised(full, search.Conditions, target), engine.advised(targeted, search.Conditions, target); got != want {
				t.Fatalf("at %v: %v is advised, want %v", target, got, want)
			}
			for c := range search.Conditions {
				if want, got := engine.fewestMisses(full, c, target), engine.fewestMisses(targeted, c, target); got != want {
					t.Fatalf("at %v: %d misses, want %d", target, got, want)
				}
			}
		}
	})
}

func TestRefining(t *testing.T) {
	for _, tt := range []struct {
		settings []float64
		// sensitivity rises from 0 to 1, and false alarms begin above 0.6.
		sensitivity func(float64) float64
		want        string
	}{
		{[]float64{0.1, 0.5, 0.9}, func(s float64) float64 { return s }, "[0.1 0.5 0.6 0.7 0.9] [0.5 0.6 0.7 0.9]"},
		{[]float64{1e20, 1, 1e-20}, func(s float64) float64 { return (20 - math.Log10(s)) / 40 }, "[1e+20 1 1e-05 1e-10 1e-20] [1e-20 1e-10 1e-05 1]"},
		{[]float64{1, 6, 8}, func(s float64) float64 { return s / 10 }, "[1 6 7 8] [6 7 8]"},
		{[]float64{0.1, 0.2}, func(s float64) float64 { return s }, "[0.1 0.2] [0.2]"},
	} {
		engine := scripted{
			misses: func(c Cell) int { return int(100 - 100*tt.sensitivity(c.Setting)) },
			alarms: func(c Cell) int { return int(max(0, 1000*(tt.sensitivity(c.Setting)-0.6))) },
		}
		state := engine.finish(Search{Settings: tt.settings, Conditions: 1, Targets: []float64{1}, Halvings: 2}, false)
		var started []float64
		for c := range state.Limits {
			started = append(started, c.Setting)
		}
		slices.Sort(started)
		if got := fmt.Sprint(state.Settings, started); got != tt.want {
			t.Errorf("got %s, want %s", got, tt.want)
		}
	}
}
