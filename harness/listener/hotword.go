package listener

import "slices"

// A WakeWordEngine listens for one word.
type WakeWordEngine interface {
	Update(chunk []int16)
	// Found reports whether the word was heard since the last call.
	Found() bool
	Reset()
}

// A Role says when a hotword is listened for, and what it does.
type Role string

// The roles. The simple and classic listeners use the first listen word only.
const (
	// RoleListen starts a command.
	RoleListen Role = "listen"
	// RoleWakeUp ends sleep, after a listen word.
	RoleWakeUp Role = "wakeup"
	// RoleStop ends recording mode.
	RoleStop Role = "stopword"
	// RolePlain is only announced.
	RolePlain Role = "hotword"
)

// A Hotword is an engine with its entry in the configuration.
type Hotword struct {
	// Name is the key phrase, such as "hey_mycroft".
	Name   string
	Role   Role
	Engine WakeWordEngine
	// Module names the engine in announcements.
	Module string
	// Utterance, if set, is sent in place of an announcement.
	Utterance string
	// Sound is played on a hit, and lasts SoundSeconds if that is known.
	Sound        string
	SoundSeconds float64
	// BusEvent and Lang appear in announcements.
	BusEvent, Lang string
}

type hotwords []Hotword

// check feeds a chunk to all engines of a role, and returns the first that has heard its word.
func (words hotwords) check(role Role, chunk []int16) *Hotword {
	words.update(role, chunk)
	for i, h := range words {
		if h.Role == role && attempt(false, h.Engine.Found) {
			return &words[i]
		}
	}
	return nil
}

func (words hotwords) update(role Role, chunk []int16) {
	for _, h := range words {
		if h.Role == role {
			attempt(false, func() bool { h.Engine.Update(chunk); return true })
		}
	}
}

func (words hotwords) reset() {
	for _, h := range words {
		attempt(false, func() bool { h.Engine.Reset(); return true })
	}
}

// first returns the first word of a role alone, or none.
func (words hotwords) first(role Role) hotwords {
	if i := slices.IndexFunc(words, func(h Hotword) bool { return h.Role == role }); i >= 0 {
		return words[i : i+1]
	}
	return nil
}

// attempt gives fallback if f panics, where upstream catches a plug-in's exception.
func attempt[T any](fallback T, f func() T) (result T) {
	defer func() {
		if recover() != nil {
			result = fallback
		}
	}()
	return f()
}

// A Verifier gives a second opinion on the audio of a wake word.
type Verifier interface {
	Verify(samples []int16) (accept bool, err error)
}

// VerifierFunc makes a function a Verifier.
type VerifierFunc func(samples []int16) (bool, error)

// Verify calls f.
func (f VerifierFunc) Verify(samples []int16) (bool, error) { return f(samples) }

// Verify asks each verifier in turn until one rejects. One that fails or panics
// is passed over, so that a broken verifier never makes a device deaf.
func Verify(verifiers []Verifier, samples []int16) bool {
	for _, v := range verifiers {
		if !attempt(true, func() bool { accept, err := v.Verify(samples); return accept || err != nil }) {
			return false
		}
	}
	return true
}
