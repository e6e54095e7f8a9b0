package openwakeword

import "github.com/piwwbench/piwwbench/engines/openwakeword/internal/features"

// mutedSteps is how many scores openWakeWord sets to 0 after a start.
const mutedSteps = 5

// A streaming front end is openWakeWord's: each step adds mel rows and one embedding, from unscaled samples.
type streaming struct {
	mel       melStage
	embedding embeddingStage

	samples [features.History + features.Step]float32
	rows    [features.StepRows * features.Bands]float32
	begun   bool
}

// start follows upstream, whose mel history is all ones. Its embedding history comes
// from unseeded noise; the embedding of the ones stands in for that, so that results repeat.
func (s *streaming) start() ([]float32, error) {
	for i := range s.rows {
		s.rows[i] = 1
	}
	return s.embedding.Fill(1)
}

func (s *streaming) next(frame []int16) ([]float32, error) {
	appendSamples(s.samples[:], frame, 1)
	// The first step has no history. It yields fewer rows, and the ones before them stay.
	samples := s.samples[:]
	if !s.begun {
		samples = samples[features.History:]
		s.begun = true
	}
	rows := s.rows[len(s.rows)-features.Rows(len(samples))*features.Bands:]
	if err := s.mel.Compute(samples, rows); err != nil {
		return nil, err
	}
	rescale(rows)
	return s.embedding.Next(s.rows[:])
}

// appendSamples slides a window of samples on by a frame.
func appendSamples(window []float32, frame []int16, scale float32) {
	room := slide(window, features.Step)
	for i, v := range frame {
		room[i] = scale * float32(v)
	}
}

// rescale turns decibels into what the embedding takes.
func rescale(rows []float32) {
	for i, decibels := range rows {
		rows[i] = decibels/10 + 2
	}
}
