package profile

import (
	"context"
	"errors"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/pace"
	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/engines/worker"
	"github.com/piwwbench/piwwbench/engines/worker/footprint"
	"github.com/piwwbench/piwwbench/harness/internal/describe"
	"github.com/piwwbench/piwwbench/internal/proc"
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
	var memory footprint.Bytes
	var err error
	if c.Measured == metrics.MeasuredWorker {
		memory, err = m.engine.MeasureMemory(ctx, m.setting, audio.FromSamples(m.opts.Audio.Samples))
	} else {
		_, err = m.engine.Run(ctx, m.setting, audio.FromSamples(m.opts.Audio.Samples[:audio.SampleRate]))
	}
	if err != nil || !c.Measured.HasCost() {
		return c, err
	}
	ctx, stopObserving := context.WithCancel(ctx)
	defer stopObserving()
	around := observe(ctx, m.opts.board)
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

// once times one run in a fresh worker.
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
	samples, frame := m.opts.Audio.Samples, engine.Info.FrameLength
	// The warm-up is the audio's end, in whole frames, so the timed part is the same for every engine.
	end := samples[max(0, len(samples)-int(audio.Samples(warmUp))):]
	var clock pace.Clock
	if _, err := m.feed(ctx, session, end[len(end)%frame:], &clock, around); err != nil {
		return err
	}
	timed, err := m.feed(ctx, session, samples, &clock, around)
	if err != nil {
		return err
	}
	if _, err := session.Finish(); err != nil {
		return err
	}
	m.factors = append(m.factors, timed.CPU.Seconds()/audio.Seconds(int64(timed.Frames)*int64(frame)))
	m.loads = append(m.loads, session.LoadTime().Seconds())
	for _, t := range timed.FrameTimes {
		m.frames = append(m.frames, t.Seconds())
	}
	if engine.Info.Measured == engines.MeasuredWorker {
		m.peakRSS = max(m.peakRSS, proc.MemoryOf(session.PID()).Peak)
	} else {
		f := session.Footprint()
		m.peakRSS, m.peakPrivate = max(m.peakRSS, f.PeakResident), max(m.peakPrivate, f.PeakPrivate)
	}
	return nil
}

// feed gives a session a stretch of audio, and adds up its frames and their times.
func (m *measurement) feed(ctx context.Context, session *worker.Session, samples []int16, clock *pace.Clock, around *observer) (total worker.Output, err error) {
	step := audio.SampleRate
	if m.opts.Paced {
		step = m.engine.Info.FrameLength
	}
	for block := range slices.Chunk(samples, step) {
		if m.opts.Paced {
			if err := clock.Wait(ctx, len(block)); err != nil {
				return total, err
			}
		}
		out, err := session.FeedTimed(block)
		if err != nil {
			return total, err
		}
		if m.engine.Info.Measured == engines.MeasuredService {
			around.others += out.CPU.Seconds() // it is no child of this process, and no other work either
		}
		around.sample()
		total.Add(out)
	}
	return total, nil
}
