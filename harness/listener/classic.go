package listener

import (
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/pcm"
	"github.com/piwwbench/piwwbench/harness/bus"
)

// Upstream's classic listener has no names for its phases.
const stateCalibrating = "calibrating"

// Classic is a port of mycroft-classic-listener 1.0.3a2's recogniser loop, which
// goes by an energy threshold in place of a VAD. It raises events of its own;
// [Bridge] puts them on a bus. [New] gives it with its whole service.
type Classic struct {
	loop
	word      hotwords
	observers []func(event string, data bus.Object)

	// threshold is the energy above which a chunk is loud.
	threshold, damping float64
	mutes              int
	asked, asleep      bool
	// consumerUp is false once a recording has ended during sleep, which crashes upstream's consumer thread.
	consumerUp bool

	// calibration is the number of chunks still to calibrate on.
	calibration int
	wait        classicWait
	take        classicTake
}

// classicWait starts empty each time the loop waits for the wake word.
type classicWait struct {
	recent    queue
	energies  []float64
	sincePoll float64
}

// classicTake is one recording.
type classicTake struct {
	samples      []int16
	chunks, loud int
	level, quiet float64
}

// The loop's other events have the names of their bus messages.
const eventOffline = "recognizer_loop:no_internet"

// NewClassic returns a loop that is about to calibrate.
func NewClassic(c Config, p Parts) (*Classic, error) {
	if err := p.Check(false); err != nil {
		return nil, err
	}
	l := &Classic{loop: loop{config: c, parts: p}, word: hotwords(p.Hotwords).first(RoleListen), threshold: 300, consumerUp: true}
	l.setUp(stateCalibrating, l.handleChunk)
	l.damping = math.Pow(0.15, l.dt)
	// Upstream calibrates once as it starts, and again before every wait.
	l.calibration = 2 * l.chunksIn(1)
	return l, nil
}

func (l *Classic) raise(name string, data bus.Object) {
	for _, observe := range l.observers {
		observe(name, data)
	}
}

func (l *Classic) handleChunk(chunk []int16) {
	if chunk == nil {
		return
	}
	if l.muted {
		chunk = []int16{0} // all that upstream's muted stream returns
	}
	switch l.State() {
	case stateCalibrating:
		l.calibrate(chunk)
	case stateWaiting:
		l.awaitWakeWord(chunk)
	default:
		l.record(chunk)
	}
	if l.Idle() && l.asked {
		l.open(nil)
	}
}

// energy is the RMS, truncated.
func energy(chunk []int16) float64 {
	return math.Floor(math.Sqrt(float64(pcm.Energy(chunk)) / float64(max(1, len(chunk)))))
}

// adapt rounds each product, as record does, so that arm64 does not fuse it with a sum.
func (l *Classic) adapt(energy, ratio float64) {
	l.threshold = float64(l.threshold*l.damping) + float64(float64(energy*ratio)*(1-l.damping))
}

func (l *Classic) chunksIn(seconds float64) int { return int(seconds / l.dt) }

func (l *Classic) calibrate(chunk []int16) {
	l.adapt(energy(chunk), 1.5)
	if l.calibration--; l.calibration <= 0 {
		l.wait = classicWait{recent: queue{limit: 7}}
		l.enter(stateWaiting)
	}
}

func (l *Classic) awaitWakeWord(chunk []int16) {
	w, e := &l.wait, energy(chunk)
	w.recent.push(chunk)
	if w.energies = append(w.energies, e); len(w.energies) > max(1, l.chunksIn(5)) {
		w.energies = slices.Delete(w.energies, 0, 1)
	}
	var sum float64
	for _, v := range w.energies {
		sum += v
	}
	if e > 0 && e < l.threshold*l.config.Multiplier {
		l.adapt(e, l.config.EnergyRatio)
	}
	if l.threshold < e && e < sum/float64(len(w.energies))*1.5 {
		l.threshold = e * 1.2
	}
	// The engine hears every chunk, and is asked five times a second.
	if w.sincePoll++; w.sincePoll <= 0.2/l.dt {
		l.word.update(RoleListen, chunk)
		return
	}
	w.sincePoll -= 0.2 / l.dt
	if word := l.word.check(RoleListen, chunk); word != nil {
		l.raise(bus.WakeWord, bus.Object{"utterance": word.Name, "session": bus.DefaultSession})
		l.open(w.recent.chunks)
	}
}

// open starts a recording, with the chunks that led to a hit unless the start sound is played.
func (l *Classic) open(before [][]int16) {
	l.asked, l.take = false, classicTake{samples: []int16{0}}
	l.muted = l.muted && !l.config.ConfirmListening // the end of the start sound unmutes
	l.enter(stateInCommand)
	l.raise(bus.RecordBegin, nil)
	for i := 0; i < len(before) && !l.config.ConfirmListening && l.State() == stateInCommand; i++ {
		l.record(before[i])
	}
}

func (l *Classic) record(chunk []int16) {
	t, e := &l.take, energy(chunk)
	t.samples, t.chunks = keep(t.samples, chunk), t.chunks+1
	if e > l.threshold*l.config.Multiplier {
		t.loud++
		if t.level < 25 {
			t.level += float64(200 * l.dt)
		}
	} else {
		if t.level > 0 {
			t.level -= float64(100 * l.dt)
		}
		if e > 0 {
			l.adapt(e, l.config.EnergyRatio)
		}
	}
	if t.level <= 0 {
		t.quiet += l.dt
	} else {
		t.quiet = 0
	}
	spoken := t.loud > l.chunksIn(0.5) || t.quiet > l.config.RecordingTimeoutWithSilence
	if t.quiet > 0.25 && spoken || t.chunks >= l.chunksIn(l.config.RecordingTimeout) {
		l.raise(bus.RecordEnd, nil)
		l.consume(t.samples)
		l.calibration = l.chunksIn(1)
		l.enter(stateCalibrating)
	}
}

func (l *Classic) consume(samples []int16) {
	switch {
	case !l.consumerUp:
	case l.asleep:
		l.consumerUp = false
	case len(samples) >= audio.SampleRate/2:
		hypotheses, err := transcribe(l.parts.STT, samples, l.config.Lang)
		switch {
		case errors.Is(err, ErrRequest):
		case errors.Is(err, ErrOffline):
			l.raise(eventOffline, nil)
		case len(hypotheses) == 0:
			l.raise(bus.Unknown, nil)
		default:
			if text := strings.TrimSpace(strings.ToLower(hypotheses[0].Text)); text != "" {
				l.raise(bus.Utterance, bus.Object{"utterances": []string{text}, "lang": l.config.Lang, "session": bus.DefaultSession})
			}
		}
	}
}
