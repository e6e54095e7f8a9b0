package listener

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
)

// Config holds the loops' timers and modes, under upstream's names. Times are
// in seconds. Start from [DefaultConfig].
type Config struct {
	Lang             string  `json:"lang"`
	ConfirmListening bool    `json:"confirm_listening"`
	RecordingTimeout float64 `json:"recording_timeout"`
	// RecordingTimeoutWithSilence is the time allowed for speech to start.
	RecordingTimeoutWithSilence float64 `json:"recording_timeout_with_silence"`
	MuteDuringOutput            bool    `json:"mute_during_output"`

	// ChunkSize is the bytes in a read of dinkum or the simple listener: 4096 when zero.
	ChunkSize int `json:"chunk_size"`

	// For dinkum.
	SpeechBegin             float64  `json:"speech_begin"`
	SilenceEnd              float64  `json:"silence_end"`
	RecordingModeMaxSilence float64  `json:"recording_mode_max_silence_seconds"`
	UtteranceChunksToRewind int      `json:"utterance_chunks_to_rewind"`
	WakeWordChunksToSave    int      `json:"wakeword_chunks_to_save"`
	InstantListen           bool     `json:"instant_listen"`
	SoundSeconds            float64  `json:"sound_seconds"`
	ContinuousListen        bool     `json:"continuous_listen"`
	HybridListen            bool     `json:"hybrid_listen"`
	VADPreWake              bool     `json:"vad_pre_wake_enabled"`
	FakeBargeIn             bool     `json:"fake_barge_in"`
	BargeInVolume           float64  `json:"barge_in_volume"`
	RemoveSilence           bool     `json:"remove_silence"`
	MinSTTConfidence        float64  `json:"min_stt_confidence"`
	MaxTranscripts          int      `json:"max_transcripts"`
	FilterHallucinations    bool     `json:"filter_hallucinations"`
	Hallucinations          []string `json:"hallucination_list"`
	NativeSources           []string `json:"native_sources"`

	// For the simple listener.
	MaxSilenceSeconds float64 `json:"max_silence_seconds"`
	MinSpeechSeconds  float64 `json:"min_speech_seconds"`
	MaxSpeechSeconds  float64 `json:"max_speech_seconds"`

	// For the classic listener.
	Multiplier  float64 `json:"multiplier"`
	EnergyRatio float64 `json:"energy_ratio"`

	// Bare leaves out the service around the loop, as ovoscope's harnesses do:
	// no sounds, volume changes, cleaning of text or handling of bus messages.
	Bare bool `json:"-"`
}

// DefaultConfig is what the stable release of ovos-config ships. Its pre-releases set VADPreWake.
func DefaultConfig() Config {
	return Config{
		Lang: "en-US", ConfirmListening: true, RecordingTimeout: 10, RecordingTimeoutWithSilence: 3,
		SpeechBegin: 0.3, SilenceEnd: 0.7, RecordingModeMaxSilence: 30, UtteranceChunksToRewind: 2, WakeWordChunksToSave: 15,
		InstantListen: true, SoundSeconds: 0.3484583333333333, FakeBargeIn: true, BargeInVolume: 30, RemoveSilence: true,
		MinSTTConfidence: 0.6, MaxTranscripts: 1, FilterHallucinations: true,
		Hallucinations:    []string{"thanks for watching!", "thank you for watching!", "so", "beep!"},
		NativeSources:     []string{"debug_cli", "audio", "mycroft-gui"},
		MaxSilenceSeconds: 1.5, MinSpeechSeconds: 1, MaxSpeechSeconds: 8,
		Multiplier: 1, EnergyRatio: 1.5,
	}
}

// fields maps upstream's names to c's fields.
func (c *Config) fields() map[string]reflect.Value {
	fields := map[string]reflect.Value{}
	for f, v := range reflect.ValueOf(c).Elem().Fields() {
		if key := f.Tag.Get("json"); key != "-" {
			fields[key] = v
		}
	}
	return fields
}

// The largest settings: a day in seconds, and a number of chunks or transcripts.
const (
	maxNumber = 86400
	maxCount  = 1000
)

// Set changes one setting, given by upstream's name and as JSON or YAML would decode it.
func (c *Config) Set(key string, value any) error {
	field, known := c.fields()[key]
	if !known {
		return fmt.Errorf("there is no listener setting %q: docs/listeners.md lists them", key)
	}
	fresh := reflect.New(field.Type())
	text, err := json.Marshal(value)
	if err != nil || value == nil || json.Unmarshal(text, fresh.Interface()) != nil {
		want := map[reflect.Kind]string{
			reflect.Bool: "true or false", reflect.Int: "a whole number", reflect.Float64: "a number", reflect.String: "text", reflect.Slice: "a list of texts",
		}
		return fmt.Errorf("%s must be %s, not %s", key, want[field.Kind()], text)
	}
	switch v := fresh.Elem(); {
	case v.CanFloat() && (v.Float() < 0 || v.Float() > maxNumber):
		return fmt.Errorf("%s must be from 0 to %d, not %s", key, maxNumber, text)
	case key == "chunk_size":
		if v.Int() < 320 || v.Int() > 32000 || v.Int()%2 != 0 {
			return fmt.Errorf("chunk_size must be an even number of bytes from 320 to 32000, not %s", text)
		}
	case v.CanInt() && (v.Int() < 0 || v.Int() > maxCount):
		return fmt.Errorf("%s must be from 0 to %d, not %s", key, maxCount, text)
	}
	field.Set(fresh.Elem())
	return nil
}

// Differences lists the settings in which other departs from c, as "key is value, not value".
func (c Config) Differences(other Config) (texts []string) {
	for _, key := range c.changed(other) {
		texts = append(texts, fmt.Sprintf("%s is %v, not %v", key, other.fields()[key], c.fields()[key]))
	}
	return texts
}

func (c Config) changed(other Config) []string {
	ours, theirs := c.fields(), other.fields()
	return slices.DeleteFunc(slices.Sorted(maps.Keys(ours)), func(key string) bool {
		return reflect.DeepEqual(ours[key].Interface(), theirs[key].Interface())
	})
}
