package search

import (
	"flag"
	"fmt"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// A scripted engine answers for the settings that it has been run at.
type scripted struct {
	misses         func(float64) int
	rate           func(float64) float64
	heard, started []float64
	// highest is the rate beyond which a run is cut short, and tells only that it is beyond.
	highest float64
}

func (s *scripted) Misses(setting float64) (int, bool) {
	return s.misses(setting), slices.Contains(s.heard, setting)
}

func (s *scripted) Rate(setting float64) (float64, bool) {
	if s.rate(setting) > s.highest {
		return math.Inf(1), slices.Contains(s.started, setting)
	}
	return s.rate(setting), slices.Contains(s.started, setting)
}

// finish measures what the search asks for, or with full, every setting that it names.
func (s scripted) finish(search Search, full bool) State {
	if s.highest = slices.Max(search.Targets); full {
		s.highest = math.Inf(1)
	}
	for {
		state := search.Run(&s)
		if s.heard, s.started = state.Settings, state.Started; full {
			s.started = state.Settings
		}
		if state.Done {
			state.Started = s.started
			return state
		}
	}
}

func (s scripted) fewestMisses(settings []float64, target float64) int {
	fewest := math.MaxInt
	for _, setting := range settings {
		if s.rate(setting) <= target {
			fewest = min(fewest, s.misses(setting))
		}
	}
	return fewest
}

func TestTargetedGivesTheFullSweepsMissRates(t *testing.T) {
	_, _ = flag.Set("rapid.seed", "8"), flag.Set("rapid.checks", "3000")
	rapid.Check(t, func(t *rapid.T) {
		// The tables give an answer for every hundredth, so for any setting that refining adds.
		misses := rapid.SliceOfN(rapid.IntRange(0, 12), 101, 101).Draw(t, "misses")
		alarms := rapid.SliceOfN(rapid.IntRange(0, 12), 101, 101).Draw(t, "alarms")
		if rapid.Bool().Draw(t, "monotonic") {
			slices.Sort(misses)
			slices.Reverse(misses)
			slices.Sort(alarms)
		}
		engine := scripted{misses: func(s float64) int { return misses[int(s*100)] }, rate: func(s float64) float64 { return float64(alarms[int(s*100)]) }}
		search := Search{Halvings: rapid.IntRange(0, 3).Draw(t, "halvings")}
		for _, v := range slices.Sorted(slices.Values(rapid.SliceOfNDistinct(rapid.IntRange(0, 100), 1, 10, rapid.ID).Draw(t, "settings"))) {
			search.Settings = append(search.Settings, float64(v)/100)
		}
		if rapid.Bool().Draw(t, "descending") {
			slices.Reverse(search.Settings)
		}
		for _, v := range slices.Sorted(slices.Values(rapid.SliceOfNDistinct(rapid.IntRange(0, 10), 1, 3, rapid.ID).Draw(t, "targets"))) {
			search.Targets = append(search.Targets, float64(v))
		}
		full, targeted := engine.finish(search, true), engine.finish(search, false)
		if !slices.Equal(full.Settings, targeted.Settings) {
			t.Fatalf("settings %v and %v", full.Settings, targeted.Settings)
		}
		// Also between the targets, where a report may be asked for later.
		for target := search.Targets[0]; target <= slices.Max(search.Targets); target++ {
			if want, got := engine.fewestMisses(full.Started, target), engine.fewestMisses(targeted.Started, target); got != want {
				t.Fatalf("at %v: %d misses, want %d", target, got, want)
			}
		}
		for i, setting := range targeted.Started {
			if engine.fewestMisses(targeted.Started[:i], search.Targets[0]) <= engine.misses(setting) {
				t.Fatalf("%v was started after %v", setting, targeted.Started[:i])
			}
		}
	})
}

func TestOneOfSettingsThatMissAlikeIsStarted(t *testing.T) {
	engine := scripted{
		misses: func(s float64) int { return map[bool]int{true: 2}[s < 0.75] },
		rate:   func(s float64) float64 { return map[bool]float64{true: 9}[s > 0.85] },
	}
	// Refining still looks below 0.9, although nothing was started between it and 0.1.
	state := engine.finish(Search{Settings: []float64{0.1, 0.3, 0.7, 0.9}, Targets: []float64{1}, Halvings: 2}, false)
	if got, want := fmt.Sprint(state.Started), "[0.9 0.1 0.8]"; got != want {
		t.Errorf("started %s, want %s", got, want)
	}
}

func TestRefining(t *testing.T) {
	for _, tt := range []struct {
		settings []float64
		// sensitivity rises from 0 to 1, and false alarms begin above 0.6.
		sensitivity func(float64) float64
		want        string
	}{
		{[]float64{0.1, 0.5, 0.9}, func(s float64) float64 { return s }, "[0.1 0.5 0.6 0.7 0.9] [0.9 0.5 0.7 0.6]"},
		{[]float64{1e20, 1, 1e-20}, func(s float64) float64 { return (20 - math.Log10(s)) / 40 }, "[1e+20 1 1e-05 1e-10 1e-20] [1e-20 1 1e-10 1e-05]"},
		{[]float64{1, 6, 8}, func(s float64) float64 { return s / 10 }, "[1 6 7 8] [8 6 7]"},
		{[]float64{0.1, 0.2}, func(s float64) float64 { return s }, "[0.1 0.2] [0.2]"},
	} {
		engine := scripted{
			misses: func(s float64) int { return int(100 - 100*tt.sensitivity(s)) },
			rate:   func(s float64) float64 { return max(0, 100*(tt.sensitivity(s)-0.6)) },
		}
		state := engine.finish(Search{Settings: tt.settings, Targets: []float64{1}, Halvings: 2}, false)
		if got := fmt.Sprint(state.Settings, state.Started); got != tt.want {
			t.Errorf("got %s, want %s", got, tt.want)
		}
	}
}
