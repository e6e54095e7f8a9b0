package bus_test

import (
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/piwwbench/piwwbench/harness/bus"
	"github.com/piwwbench/piwwbench/harness/bus/bustest"
	"github.com/piwwbench/piwwbench/internal/test/must"
)

func equal(t *testing.T, want, got any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func types(messages []bus.Message) string {
	var list []string
	for _, m := range messages {
		list = append(list, m.Type)
	}
	return strings.Join(list, " ")
}

func dial(t *testing.T, server *bustest.Server) *bus.Client {
	client, err := bus.Dial(t.Context(), server.URL)
	must.OK(t, err)
	t.Cleanup(client.Close)
	must.OK(t, client.Sync(t.Context())) // lets the greeting pass
	return client
}

// onBoth runs a test on a local bus and over a websocket. skill is another party on the same bus.
func onBoth(t *testing.T, test func(t *testing.T, b, skill bus.Bus)) {
	t.Run("local", func(t *testing.T) {
		b := &bus.Local{}
		test(t, b, b)
	})
	t.Run("websocket", func(t *testing.T) {
		server := bustest.NewServer(t)
		test(t, dial(t, server), dial(t, server))
	})
}

// answer makes a skill reply to every utterance with messages of these types.
func answer(skill bus.Bus, replies ...string) {
	skill.Subscribe(bus.Utterance, func(m bus.Message) {
		turns, _ := m.Session()["turns"].(float64)
		m = m.WithSession(bus.Session{"session_id": m.Session().ID(), "turns": turns + 1})
		for _, reply := range replies {
			_ = skill.Emit(m.Forward(reply, nil))
		}
	})
}

var question = bus.Message{Type: bus.Utterance, Data: bus.Object{"utterances": []string{"what is the weather?"}, "lang": "en-us"}}

const handled = "ovos.utterance.handled"

func TestForwardAndReply(t *testing.T) {
	m := bus.Message{Type: "ask", Context: bus.Object{"source": "A", "destination": "B", "x": 1}}
	equal(t, bus.Message{Type: "on", Data: bus.Object{}, Context: m.Context}, m.Forward("on", nil))
	equal(t, bus.Message{Type: "ask.response", Data: bus.Object{}, Context: bus.Object{"source": "B", "destination": "A", "x": 1}}, m.Response(nil))
	equal(t, bus.Object{"source": "C", "destination": "A", "x": 2}, m.Reply("r", bus.Object{"destination": "C"}, bus.Object{"x": 2}).Context)
	equal(t, bus.Object{"source": "A", "destination": "A"}, bus.Message{Context: bus.Object{"source": "A"}}.Response(nil).Context)
	equal(t, "B", bus.Message{Context: bus.Object{"destination": []any{"B", "C"}}}.Response(nil).Context["source"])
	equal(t, "A", m.Context["source"])
}

func TestCaptureRoutes(t *testing.T) {
	replies := []string{"speak", "ovos.skills.settings_changed", "gui.page.show", "tick", handled, "late"}
	for name, c := range map[string]struct {
		opts         bus.CaptureOptions
		want, wantAs string
	}{
		"defaults":           {bus.CaptureOptions{}, "speak gui.page.show tick " + handled, ""},
		"gui ignored":        {bus.CaptureOptions{IgnoreGUI: true}, "speak tick " + handled, ""},
		"async beats ignore": {bus.CaptureOptions{Async: []string{"tick"}, Ignored: []string{"tick", "speak"}}, "ovos.skills.settings_changed gui.page.show " + handled, "tick"},
		"own end":            {bus.CaptureOptions{End: []string{"speak"}}, "speak", ""},
		"ignored end":        {bus.CaptureOptions{End: []string{"gui.page.show"}, IgnoreGUI: true}, "speak", ""},
	} {
		t.Run(name, func(t *testing.T) {
			onBoth(t, func(t *testing.T, b, skill bus.Bus) {
				answer(skill, replies...)
				capture := bus.NewCaptureSession(b, c.opts)
				ended, err := capture.Capture(t.Context(), question, time.Minute)
				must.OK(t, errors.Join(err, skill.Sync(t.Context()), b.Sync(t.Context())))
				<-capture.Done()
				equal(t, true, ended)
				equal(t, bus.Utterance+" "+c.want, types(capture.Finish()))
				equal(t, c.wantAs, types(capture.AsyncResponses()))
			})
		})
	}
	equal(t, []string{"gui.clear.namespace", "gui.value.set", "mycroft.gui.screen.close", "gui.page.show"}, bus.GUIIgnored())
}

func TestTurnsCarryTheSessionAndFinishRepeats(t *testing.T) {
	onBoth(t, func(t *testing.T, b, skill bus.Bus) {
		answer(skill, handled)
		capture := bus.NewCaptureSession(b, bus.CaptureOptions{})
		for _, m := range []bus.Message{question.WithSession(bus.NewSession("test-123")), question} {
			_, err := capture.Capture(t.Context(), m, time.Minute)
			must.OK(t, err)
		}
		all := capture.Finish()
		equal(t, bus.Session{"session_id": "test-123", "turns": 2.0}, all[3].Session())
		equal(t, bus.Object(nil), question.Context)

		must.OK(t, errors.Join(b.Emit(question), b.Sync(t.Context())))
		equal(t, all, capture.Finish())
		if _, err := capture.Capture(t.Context(), question, 0); err == nil {
			t.Error("a finished session captured again")
		}
	})
}

func TestTimeoutIsNoError(t *testing.T) {
	onBoth(t, func(t *testing.T, b, _ bus.Bus) {
		capture := bus.NewCaptureSession(b, bus.CaptureOptions{})
		ended, err := capture.Capture(t.Context(), question, time.Millisecond)
		must.OK(t, err)
		equal(t, false, ended)
		equal(t, bus.DefaultSession, capture.Finish()[0].Session().ID())
	})
}

func TestBadFramesAreCountedAndSkipped(t *testing.T) {
	server := bustest.NewServer(t)
	client := dial(t, server)
	capture := bus.NewCaptureSession(client, bus.CaptureOptions{})
	huge := `{"type": "big", "data": {"x": "` + strings.Repeat("x", bus.MaxMessage) + `"}}`
	for _, frame := range []string{"not json", `[1]`, `{"ciphertext": "00"}`, `{"type": "x", "data": 3}`, huge, `{"type": "good", "data": null}`} {
		server.Send(frame)
	}
	must.OK(t, client.Sync(t.Context()))
	equal(t, int64(5), client.Skipped())
	equal(t, []bus.Message{{Type: "good", Data: bus.Object{}, Context: bus.Object{}}}, capture.Finish())
}

func TestFloodEndsACapture(t *testing.T) {
	for _, data := range []bus.Object{nil, {"x": strings.Repeat("x", 1<<20)}} {
		var b bus.Local
		capture := bus.NewCaptureSession(&b, bus.CaptureOptions{})
		b.Subscribe(bus.Utterance, func(bus.Message) {
			for range 20_000 {
				select {
				case <-capture.Done():
					return
				default:
					_ = b.Emit(bus.Message{Type: "spam", Data: data})
				}
			}
		})
		if _, err := capture.Capture(t.Context(), question, time.Minute); !errors.Is(err, bus.ErrFlood) || len(capture.Finish()) > 10_000 {
			t.Errorf("got %v and %d messages", err, len(capture.Finish()))
		}
	}
}

func TestLostBusFailsACapture(t *testing.T) {
	server := bustest.NewServer(t)
	client := dial(t, server)
	client.Subscribe(bus.Utterance, func(bus.Message) { go server.Drop() })
	if _, err := bus.NewCaptureSession(client, bus.CaptureOptions{}).Capture(t.Context(), question, time.Minute); !errors.Is(err, bus.ErrLost) {
		t.Errorf("got %v", err)
	}
}

func TestHungBusFailsACapture(t *testing.T) {
	server := bustest.NewServer(t)
	client := dial(t, server)
	client.SetSyncPatience(10 * time.Millisecond)
	server.Freeze()
	_, err := bus.NewCaptureSession(client, bus.CaptureOptions{}).Capture(t.Context(), question, time.Millisecond)
	if !errors.Is(err, bus.ErrLost) || !strings.Contains(err.Error(), "relayed nothing back") {
		t.Errorf("got %v", err)
	}
}

func TestDefaultTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		capture := bus.NewCaptureSession(&bus.Local{}, bus.CaptureOptions{})
		started := time.Now()
		ended, err := capture.Capture(t.Context(), question, 0)
		must.OK(t, err)
		equal(t, []any{false, 20 * time.Second}, []any{ended, time.Since(started)})
		equal(t, bus.Utterance, types(capture.Responses()))
		select {
		case <-capture.Done():
			t.Error("done without an end")
		default:
		}
	})
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(`{"type": "a", "data": {"utterances": ["x", 1], "destination": []}, "context": {"session": 3, "source": null}}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		m, err := bus.Parse(text)
		if err != nil {
			return
		}
		var b bus.Local
		var got bus.Message
		b.Subscribe(bus.All, func(m bus.Message) { got = m })
		must.OK(t, b.Emit(m.Reply(m.Type, m.Data, nil)))
		equal(t, m.Utterances(), got.Utterances())
	})
}
