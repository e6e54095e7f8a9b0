package trigger_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/piwwbench/piwwbench/metrics/trigger"
)

// stream has a step of 10 samples for each score, and the first ends at 10.
func stream(scores ...float64) (s trigger.Stream) {
	for i, score := range scores {
		s.Add(int64(10*(i+1)), score)
	}
	return s
}

func repeat(n int, score float64) []float64 { return slices.Repeat([]float64{score}, n) }

func TestDeployedRules(t *testing.T) {
	esphome := trigger.Deployed{Window: 2, Rows: 4}
	gated := esphome
	gated.Voice = &trigger.Voice{Threshold: 0.5, Window: 2}
	for name, test := range map[string]struct {
		rule         trigger.Deployed
		model, voice []float64
		want         []int64
	}{
		"reaching":                      {trigger.Deployed{}, []float64{0.5, 0.4, 0.6}, nil, []int64{10, 30}},
		"exceeding":                     {trigger.Deployed{Above: true}, []float64{0.5, 0.4, 0.6}, nil, []int64{30}},
		"a pause":                       {trigger.Deployed{HoldOff: 30}, repeat(7, 1), nil, []int64{10, 40, 70}},
		"a count that leaks":            {trigger.Deployed{Level: 3, Leaky: true}, []float64{1, 1, 0, 1, 1, 1, 1, 0, 0, 1, 1}, nil, []int64{50}},
		"a count that never recovers":   {trigger.Deployed{Level: 3}, []float64{1, 0, 0, 1, 0, 0, 1, 0, 1}, nil, []int64{70, 90}},
		"a window must be full":         {trigger.Deployed{Window: 3, Scale: 1.0 / 256, Above: true}, []float64{255, 255, 0, 129, 255, 1}, nil, []int64{30, 60}},
		"a voice 4 to 6 steps ago":      {trigger.Deployed{Voice: &trigger.Voice{Threshold: 0.5}}, repeat(9, 1), []float64{0, 0.5}, []int64{60, 70, 80}},
		"a veto starts the pause":       {trigger.Deployed{HoldOff: 80, Voice: &trigger.Voice{Threshold: 0.5}}, repeat(9, 1), []float64{0, 0.5}, nil},
		"ESPHome starts deaf":           {esphome, slices.Concat(repeat(23, 0), repeat(9, 255)), nil, nil},
		"ESPHome's cutoff is truncated": {esphome, slices.Concat(repeat(25, 0), []float64{127, 127, 128}), nil, []int64{280}},
		"ESPHome waits for quiet":       {esphome, slices.Concat(repeat(25, 0), repeat(50, 255), repeat(25, 0), repeat(2, 255)), nil, []int64{260, 1010}},
		"ESPHome's veto resets nothing": {gated, slices.Concat(repeat(25, 0), repeat(5, 255)), slices.Concat(repeat(27, 0), repeat(3, 128)), []int64{290}},
	} {
		test.rule.Step = 10
		if got := test.rule.Detections(0.5, stream(test.model...), stream(test.voice...)); !slices.Equal(got, test.want) {
			t.Errorf("%s: got %v, want %v", name, got, test.want)
		}
	}
}

func TestScoringAWholeStreamEqualsListeningToIt(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	bursts := func(scale float64) trigger.Stream {
		var scores []float64
		for len(scores) < 600 {
			level := []int{1, 1, 30, 200, 256}[random.IntN(5)]
			for range random.IntN(40) {
				scores = append(scores, scale*float64(level-1-random.IntN(min(level, 90))))
			}
		}
		return stream(scores...)
	}
	var detections int
	for range 3000 {
		rule := trigger.Deployed{Step: 10, Above: random.IntN(2) == 0, Level: random.IntN(4), Leaky: random.IntN(2) == 0, HoldOff: random.Int64N(300)}
		scale := 1.0 / 256
		if random.IntN(3) > 0 {
			rule.Window, rule.Scale, rule.Rows, scale = 1+random.IntN(12), 1.0/256, random.IntN(4), 1
		}
		if random.IntN(2) == 0 {
			rule.Voice = &trigger.Voice{Threshold: random.Float64() / 2, Window: 1 + random.IntN(6)}
		}
		setting, model, voice := float64(random.IntN(256))/256, bursts(scale), bursts(scale)
		var want []int64
		var recent trigger.Stream
		detector := rule.Start(setting)
		for i, end := range model.Ends {
			if rule.Voice != nil && i < len(voice.Ends) {
				recent.Add(end, voice.Scores[i])
				recent.Forget(end - rule.Memory())
			}
			if detector.Next(end, model.Scores[i], recent) {
				want = append(want, end)
			}
		}
		if got := rule.Detections(setting, model, voice); !slices.Equal(got, want) {
			t.Fatalf("%+v at %g: got %v, want %v", rule, setting, got, want)
		}
		detections += len(want)
	}
	if detections < 10000 {
		t.Errorf("only %d detections were compared", detections)
	}
}
