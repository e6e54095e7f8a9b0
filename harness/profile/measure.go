package profile

import (
	"context"
	"errors"
	"slices"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/harness/internal/describe"
	"github.com/piwwbench/piwwbench/internal/footprint"
	"github.com/piwwbench/piwwbench/internal/pace"
	"github.com/piwwbench/piwwbench/internal/worker"
	"github.com/piwwbench/piwwbench/metrics"
)

// A measurement collects one engine's runs.
type measurement struct {
	opts    Options
	engine  *worker.Engine
	setting float64

	factors, loads, frames []float64
	peakRSS, peakPrivate   int64
}

func (m *measurement) run(ctx context.Context, progress func(float64)) (metrics.Cost, error) {
	c := metrics.Cost{Engine: describe.Engine(m.engine), Setting: m.setting, Measured: metrics.Measured(m.engine.Info.Measured)}
	// Going first, this run also brings the engine's files into the cache.
	var memory worker.Memory
	var err error
	if c.Measured == metrics.MeasuredWorker {
		memory, err = m.engine.MeasureMemory(ctx, m.setting, audio.FromSamples(m.opts.Audio.Samples))
	} else {
		_, err = m.engine.Run(ctx, m.setting, audio.FromSamples(m.opts.Audio.Samples[:audio.SampleRate]))
	}
	if err != nil || !c.Measured.HasCost() {
		return c, err
	}
	around := observe(m.opts.board)
	for i := range m.opts.Runs {
		progress(float64(i) / float64(m.opts.Runs))
		if err := m.once(ctx, around); err != nil {
			return metrics.Cost{}, err
		}
	}

	slices.Sort(m.factors)
	c.RealTimeFactor, c.RealTimeFactorLow, c.RealTimeFactorHigh = median(m.factors), m.factors[0], m.factors[len(m.factors)-1]
	c.CPUPercent, c.PeakRSSBytes, c.Environment = 100*stat.Mean(m.factors, nil), m.peakRSS, around.finish()
	if c.Measured == metrics.MeasuredService && c.RealTimeFactor == 0 {
		return c, errors.New("the process that was given used no CPU, so it is not the service's")
	}
	if c.Measured.HasTimes() {
		slices.Sort(m.loads)
		c.Frames, c.LoadSeconds = m.frameTimes(), median(m.loads)
	}
	if c.Measured == metrics.MeasuredWorker {
		c.MemoryKind, c.EngineMemoryBytes = metrics.MemoryHeap, memory.CHeap+memory.GoHeap+memory.Mapped
		c.CHeapBytes, c.GoHeapBytes, c.MappedBytes = memory.CHeap, memory.GoHeap, memory.Mapped
	} else {
		c.MemoryKind, c.EngineMemoryBytes = metrics.MemoryProcess, m.peakPrivate
	}
	return c, nil
}

func (m *measurement) frameTimes() metrics.FrameTimes {
	slices.Sort(m.frames)
	deadline := audio.Seconds(int64(m.engine.Info.FrameLength))
	inTime, _ := slices.BinarySearch(m.frames, deadline)
	return metrics.FrameTimes{
		Count:           len(m.frames),
		MedianSeconds:   median(m.frames),
		P99Seconds:      stat.Quantile(0.99, stat.Empirical, m.frames, nil),
		WorstSeconds:    m.frames[len(m.frames)-1],
		DeadlineSeconds: deadline,
		Late:            len(m.frames) - inTime,
	}
}

func median(sorted []float64) float64 { return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2 }

func (m *measurement) once(ctx context.Context, around *observer) error {
	engine := m.engine
	if m.opts.Paced {
		engine = engine.Live()
	}
	session, err := engine.Start(ctx, m.setting)
	if err != nil {
		return err
	}
	defer session.Close()
	samples, frame := m.opts.Audio.Samples, m.engine.Info.FrameLength
	step := audio.SampleRate
	if m.opts.Paced {
		step = frame
	}
	// The warm-up is the audio's end, so the timed part is the same for every engine.
	warmUp := samples[max(0, len(samples)-int(audio.Samples(WarmUp))):]
	warmUp = warmUp[len(warmUp)%frame:]

	var clock pace.Clock
	var cpu time.Duration
	var frames int64
	for part, stretch := range [][]int16{warmUp, samples} {
		for block := range slices.Chunk(stretch, step) {
			if m.opts.Paced {
				if err := clock.Wait(ctx, len(block)); err != nil {
					return err
				}
			}
			out, err := session.FeedTimed(block)
			if err != nil {
				return err
			}
			if engine.Info.Measured == engines.MeasuredService {
				around.others += out.CPU.Seconds() // it is no child of this process, and no other work either
			}
			if around.sample(); part == 0 {
				continue
			}
			cpu, frames = cpu+out.CPU, frames+int64(out.Frames)
			for _, t := range out.FrameTimes {
				m.frames = append(m.frames, t.Seconds())
			}
		}
	}
	if _, err := session.Finish(); err != nil {
		return err
	}
	m.factors = append(m.factors, cpu.Seconds()/audio.Seconds(frames*int64(frame)))
	m.loads = append(m.loads, session.LoadTime().Seconds())
	if f := session.Footprint(); engine.Info.Measured == engines.MeasuredWorker {
		m.peakRSS = max(m.peakRSS, footprint.PeakRSS(session.PID()))
	} else {
		m.peakRSS, m.peakPrivate = max(m.peakRSS, f.PeakResident), max(m.peakPrivate, f.PeakPrivate)
	}
	return nil
}
