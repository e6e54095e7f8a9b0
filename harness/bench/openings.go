package bench

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/corpus"
	"github.com/piwwbench/piwwbench/engines/worker"
	"github.com/piwwbench/piwwbench/harness/bus"
	"github.com/piwwbench/piwwbench/harness/listener"
	"github.com/piwwbench/piwwbench/harness/listener/python"
	"github.com/piwwbench/piwwbench/harness/listener/wakeword"
)

// openingsVersion changes when a loop or the VAD would open other recordings on the same audio.
const openingsVersion = 1

// inListener returns the entrant behind a listener, whose firings are its record
// begins. A loop cannot share a pass between settings, so it runs only at those
// that were asked for, or else at one.
func (e *entrant) inListener(kind, installed string, config listener.Config) *entrant {
	text := fmt.Appendf(nil, "%d %s", openingsVersion, configText(config))
	text = append(text, installed...)
	if e.Info.Memory > 0 {
		text = fmt.Appendf(text, " Memory:%d", e.Info.Memory)
	}
	if e.Rule != nil {
		rule, _ := json.Marshal(e.Rule) // it holds only numbers and text
		text = append(text, rule...)
	}
	sum := sha256.Sum256(text)
	in := &entrant{Engine: e.Engine, id: fmt.Sprintf("%s-%s-%x", e.id, kind, sum[:4]), settings: e.settings, listener: kind, installed: installed, alone: e, paths: e.paths, files: e.files}
	if len(e.Spec.Settings) == 0 {
		if in.settings = thin(e.settings, 1); slices.Contains(e.settings, e.Info.DefaultSetting) {
			in.settings = []float64{e.Info.DefaultSetting}
		}
	}
	in.passes = in.settings
	return in
}

// configText is what a listener's id hashes. Stored passes are found by that id, so the text of a
// configuration never changes, even when a field is renamed. Append a further setting only
// while it has another value than the one that gives the behaviour of the stored passes.
func configText(c listener.Config) string {
	text := fmt.Sprintf("Lang:%v ConfirmListening:%v", c.Lang, c.ConfirmListening)
	text += fmt.Sprintf(" RecordingTimeout:%v RecordingTimeoutWithSilence:%v", c.RecordingTimeout, c.RecordingTimeoutWithSilence)
	text += fmt.Sprintf(" MuteDuringOutput:%v SpeechBegin:%v SilenceEnd:%v", c.MuteDuringOutput, c.SpeechBegin, c.SilenceEnd)
	text += fmt.Sprintf(" RecordingModeMaxSilence:%v UtteranceChunksToRewind:%v", c.RecordingModeMaxSilence, c.UtteranceChunksToRewind)
	text += fmt.Sprintf(" WakeWordChunksToSave:%v InstantListen:%v SoundSeconds:%v", c.WakeWordChunksToSave, c.InstantListen, c.SoundSeconds)
	text += fmt.Sprintf(" ContinuousListen:%v HybridListen:%v VADPreWake:%v", c.ContinuousListen, c.HybridListen, c.VADPreWake)
	text += fmt.Sprintf(" FakeBargeIn:%v BargeInVolume:%v RemoveSilence:%v", c.FakeBargeIn, c.BargeInVolume, c.RemoveSilence)
	text += fmt.Sprintf(" MinSTTConfidence:%v MaxTranscripts:%v FilterHallucinations:%v", c.MinSTTConfidence, c.MaxTranscripts, c.FilterHallucinations)
	text += fmt.Sprintf(" Hallucinations:%v NativeSources:%v", c.Hallucinations, c.NativeSources)
	text += fmt.Sprintf(" MaxSilenceSeconds:%v MinSpeechSeconds:%v MaxSpeechSeconds:%v", c.MaxSilenceSeconds, c.MinSpeechSeconds, c.MaxSpeechSeconds)
	text += fmt.Sprintf(" Multiplier:%v EnergyRatio:%v Bare:%v", c.Multiplier, c.EnergyRatio, c.Bare)
	if c.ChunkSize != 0 {
		text += fmt.Sprintf(" ChunkSize:%v", c.ChunkSize)
	}
	if c.VADPreWake {
		text += " PreWakeOf:0.11"
	}
	return "{" + text + "}"
}

// configPart is what the listener's configuration gives to such an entrant's id.
func configPart(id string) string { return id[strings.LastIndexByte(id, '-')+1:] }

// installedVersions gives the version of each listener that the options take from a Python.
func installedVersions(ctx context.Context, o Options) (map[string]string, error) {
	versions := map[string]string{}
	if o.Python == "" {
		return versions, nil
	}
	install, err := python.Open(ctx, o.Python)
	if err != nil {
		return nil, err
	}
	defer install.Close()
	for _, kind := range o.Listeners {
		versions[kind] = install.Version(kind)
	}
	return versions, install.Require(o.Listeners...)
}

// startListeners readies the installed listeners, if the run has any.
func (r *run) startListeners(ctx context.Context) (stop func(), err error) {
	if r.opts.Python == "" {
		if r.opts.MycroftConf != "" && len(r.opts.Listeners) > 0 {
			listener.WarnOfUnused(r.opts.Log, r.opts.MycroftConf)
		}
		return func() {}, nil
	}
	if r.python, err = python.Open(ctx, r.opts.Python); err != nil {
		return nil, err
	}
	return r.python.Close, nil
}

func (r *run) newListener(kind string, parts listener.Parts, b bus.Bus) (listener.Listener, error) {
	if r.python == nil {
		return listener.New(kind, *r.opts.ListenerConfig, parts, b)
	}
	return r.python.New(kind, *r.opts.ListenerConfig, parts, b, python.Options{MycroftConf: r.opts.MycroftConf})
}

// openings runs a task's listener over its segment.
func (r *run) openings(ctx context.Context, t task, src audio.Source) (out worker.Output, err error) {
	engine, err := wakeword.Start(ctx, t.chain.Engine, t.Setting)
	if err != nil {
		return out, err
	}
	defer engine.Close()
	m := &patientMicrophone{windows: slices.Concat(t.audio.Keywords, t.audio.Negatives)}
	m.SourceMicrophone = listener.SourceMicrophone{Source: src, Length: r.opts.ListenerConfig.ChunkLength(t.chain.listener), OnRead: func(end int64) { m.position = end }}
	var b bus.Local
	b.Subscribe(bus.RecordBegin, func(bus.Message) {
		if m.held == 0 {
			out.Steps = append(out.Steps, worker.Step{End: m.time()})
		}
	})
	parts := wakeword.Parts(r.opts.Keyword, t.chain.Spec.Name, engine)
	parts.Microphone = m
	if m.listener, err = r.newListener(t.chain.listener, parts, &b); err != nil {
		return out, err
	}
	defer m.listener.Close()
	if err := m.listener.Run(ctx); err != nil {
		if installed, ok := m.listener.(*python.Listener); ok && installed.Err() != nil {
			return out, err
		}
		return out, fmt.Errorf("%w: %w", errAudio, err)
	}
	out.CPU = engine.CPU()
	return out, engine.Err()
}

var errAudio = errors.New("reading a segment")

// A patientMicrophone adds silence after each keyword until the listener is
// ready again. Otherwise the next clip's lead would be taken for the command,
// and the next keyword lost to the corpus's layout and not to the loop.
type patientMicrophone struct {
	listener.SourceMicrophone
	listener listener.Listener
	windows  []corpus.Span // those to come
	position int64
	held     int // samples added since the last window
}

func (m *patientMicrophone) ReadChunk() ([]int16, error) {
	if len(m.windows) > 0 && m.position >= m.windows[0].End {
		if !m.listener.Idle() && m.held < 60*audio.SampleRate {
			m.held += m.Length
			return make([]int16, m.Length), nil
		}
		m.windows, m.held = m.windows[1:], 0
	}
	return m.SourceMicrophone.ReadChunk()
}

// time is the end of the latest chunk, or of the window that ends within it.
func (m *patientMicrophone) time() int64 {
	if len(m.windows) > 0 {
		return min(m.position, m.windows[0].End)
	}
	return m.position
}
