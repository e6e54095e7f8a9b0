package bus

import (
	"encoding/json"
	"errors"
	"maps"
)

// Object is a JSON object.
type Object = map[string]any

// A Message is what OpenVoiceOS components say to each other. One that came
// from a bus holds JSON's types only: numbers are float64, and lists are []any.
type Message struct {
	Type    string `json:"type" yaml:"type"`
	Data    Object `json:"data" yaml:"data"`
	Context Object `json:"context" yaml:"context"`
}

// parse reads a message. Missing or null data and context are empty.
func parse(text []byte) (Message, error) {
	var m Message
	if err := json.Unmarshal(text, &m); err != nil {
		return Message{}, err
	}
	if m.Type == "" {
		return Message{}, errors.New("the message has no type")
	}
	return m.filled(), nil
}

func (m Message) filled() Message {
	if m.Data == nil {
		m.Data = Object{}
	}
	if m.Context == nil {
		m.Context = Object{}
	}
	return m
}

// encode gives the message as it travels: with a session, as upstream's clients add one.
func (m Message) encode() ([]byte, error) {
	if m.Type == "" {
		return nil, errors.New("the message has no type")
	}
	if m.Session() == nil {
		m = m.WithSession(NewSession(DefaultSession))
	}
	return json.Marshal(m.filled())
}

// Forward returns a new message with the same context.
func (m Message) Forward(msgType string, data Object) Message {
	return Message{msgType, data, maps.Clone(m.Context)}.filled()
}

// Reply returns a message back to the sender. Its context is m's, overlaid with
// the given keys and a destination in data, and then the source and the first destination change places.
func (m Message) Reply(msgType string, data, context Object) Message {
	r := m.Forward(msgType, data)
	maps.Copy(r.Context, context)
	if destination, ok := data["destination"]; ok {
		r.Context["destination"] = destination
	}
	source, destination := r.Context["source"], r.Context["destination"]
	if several, ok := destination.([]any); ok && len(several) > 0 {
		destination = several[0]
	}
	if destination != nil {
		r.Context["source"] = destination
	}
	if source != nil {
		r.Context["destination"] = source
	}
	return r
}

// Response is a reply whose type is m's with ".response" added.
func (m Message) Response(data Object) Message { return m.Reply(m.Type+".response", data, nil) }

// Utterances returns the transcripts in an utterance's data.
func (m Message) Utterances() []string {
	texts, _ := m.Data["utterances"].([]string)
	list, _ := m.Data["utterances"].([]any)
	for _, item := range list {
		if text, ok := item.(string); ok {
			texts = append(texts, text)
		}
	}
	return texts
}

// DefaultSession is the ID of the device's own session.
const DefaultSession = "default"

// A Session is the state of one conversation. Its fields differ between
// releases, so it stays an object and is carried along whole.
type Session Object

// NewSession returns a session that has only an ID, which upstream accepts.
func NewSession(id string) Session { return Session{"session_id": id} }

// ID is empty for a nil session.
func (s Session) ID() string {
	id, _ := s["session_id"].(string)
	return id
}

// Session returns the context's session, or nil.
func (m Message) Session() Session {
	if s, ok := m.Context["session"].(Session); ok {
		return s
	}
	s, _ := m.Context["session"].(Object)
	return s
}

// WithSession returns the message in another session.
func (m Message) WithSession(s Session) Message {
	m = m.Forward(m.Type, m.Data)
	m.Context["session"] = Object(s)
	return m
}
