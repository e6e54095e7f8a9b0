package scenario

import (
	"fmt"
	"hash/crc32"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/pcm"
	"github.com/piwwbench/piwwbench/harness/listener"
	"github.com/piwwbench/piwwbench/metrics"
)

// A measuredSTT notes in a rig's result what audio it gets.
type measuredSTT struct {
	listener.STT
	rig *rig
}

func (s measuredSTT) Transcribe(samples []int16, lang string) ([]listener.Hypothesis, error) {
	got := metrics.STTAudio{Seconds: s.rig.now(), Length: audio.Seconds(int64(len(samples))), CRC32: crc32.ChecksumIEEE(pcm.Bytes(samples))}
	s.rig.result.STTAudio = append(s.rig.result.STTAudio, got)
	return s.STT.Transcribe(samples, lang)
}

// A length bounds the audio that STT gets at one time.
type length struct {
	AtLeast seconds  `yaml:"at_least,omitempty"`
	AtMost  *seconds `yaml:"at_most,omitempty"`
}

type lengths []length

// IsZero has an empty list written, since that means "never".
func (l lengths) IsZero() bool { return l == nil }

func (e expectations) judgeSTTAudio(got []metrics.STTAudio) (faults []string) {
	if e.STTAudio != nil && len(got) != len(e.STTAudio) {
		return []string{fmt.Sprintf("expected %d of STT's calls, but %d came", len(e.STTAudio), len(got))}
	}
	for i, want := range e.STTAudio {
		came := fmt.Sprintf("but at %.2f s it got %.2f s", got[i].Seconds, got[i].Length)
		if got[i].Length < float64(want.AtLeast)-tolerance {
			faults = append(faults, fmt.Sprintf("expected STT to get at least %g s of audio, %s", want.AtLeast, came))
		}
		if want.AtMost != nil && got[i].Length > float64(*want.AtMost)+tolerance {
			faults = append(faults, fmt.Sprintf("expected STT to get at most %g s of audio, %s", *want.AtMost, came))
		}
	}
	return faults
}

// checkUnseenSTT refuses a scenario of which a bus could judge nothing.
func (s *script) checkUnseenSTT(kind string) error {
	asked, others := false, len(s.Turns) > 0
	for _, e := range s.expected(kind) {
		asked = asked || e.STTAudio != nil
		others = others || len(e.matchers())+len(e.Count) > 0
	}
	if asked && !others {
		return fmt.Errorf("%s: a bus does not show what audio STT gets: expect a message too, or run the listener with --python", s.file)
	}
	return nil
}
