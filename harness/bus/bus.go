// Package bus speaks the OpenVoiceOS message bus.
//
// A [Bus] relays every [Message] to everyone, its sender included. [Local] does
// so within the process, and [Dial] connects to a real one. A [CaptureSession]
// records one interaction on either.
package bus

import (
	"context"
	"slices"
	"sync"
)

// All subscribes to every type.
const All = ""

// A Bus is safe for concurrent use.
type Bus interface {
	Emit(Message) error
	// Subscribe calls handle for each message of a type, in order. Subscribers to
	// All come first, so they see a message before anything that it causes.
	// Handlers share the message, and must not change it.
	Subscribe(msgType string, handle func(Message)) (cancel func())
	// Sync returns once everything sent so far has been delivered here. Without
	// it, a dead connection looks the same as a quiet bus.
	Sync(ctx context.Context) error
	// Lost is closed when the bus stops working. Sync then says why.
	Lost() <-chan struct{}
}

// Request sends m, and waits for a message of the reply's type.
func Request(ctx context.Context, b Bus, m Message, replyType string) (Message, error) {
	replies := make(chan Message, 1)
	defer b.Subscribe(replyType, func(reply Message) {
		select {
		case replies <- reply:
		default:
		}
	})()
	if err := b.Emit(m); err != nil {
		return Message{}, err
	}
	select {
	case reply := <-replies:
		return reply, nil
	case <-b.Lost():
		return Message{}, b.Sync(ctx)
	case <-ctx.Done():
		return Message{}, ctx.Err()
	}
}

type subscription struct {
	msgType string
	handle  func(Message)
}

type subscribers struct {
	mu   sync.Mutex
	list []*subscription // replaced, never changed, so that handlers may subscribe
}

// Subscribe implements [Bus].
func (s *subscribers) Subscribe(msgType string, handle func(Message)) (cancel func()) {
	sub := &subscription{msgType, handle}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.list = append(slices.Clip(s.list), sub)
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.list = slices.DeleteFunc(slices.Clone(s.list), func(other *subscription) bool { return other == sub })
	}
}

func (s *subscribers) deliver(m Message) {
	s.mu.Lock()
	list := s.list
	s.mu.Unlock()
	for _, msgType := range []string{All, m.Type} {
		for _, sub := range list {
			if sub.msgType == msgType {
				sub.handle(m)
			}
		}
	}
}

// Local is a bus within the process, like upstream's FakeBus: Emit returns when
// all handlers have, and they may emit too. The zero value is ready.
type Local struct{ subscribers }

// Emit implements [Bus]. The message goes through JSON, so handlers get a copy
// that is just what a real bus would give them.
func (l *Local) Emit(m Message) error {
	text, err := m.encode()
	if err == nil {
		m, err = parse(text)
	}
	if err == nil {
		l.deliver(m)
	}
	return err
}

// Sync implements [Bus].
func (*Local) Sync(context.Context) error { return nil }

// Lost implements [Bus]. A local bus is never lost.
func (*Local) Lost() <-chan struct{} { return nil }
