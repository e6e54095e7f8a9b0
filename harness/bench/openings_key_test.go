package bench

import (
	"reflect"
	"testing"

	"github.com/piwwbench/piwwbench/engines/worker"
	"github.com/piwwbench/piwwbench/harness/listener"
)

func idBehind(config listener.Config) string {
	alone := &entrant{Engine: &worker.Engine{}, id: "fake-0", settings: []float64{0.5}}
	return alone.inListener(listener.KindSimple, "", config).id
}

// The ids are those that the first release gave. Users' runs are stored under them, so they never change.
func TestListenerIDsAreStable(t *testing.T) {
	unusual := listener.DefaultConfig()
	unusual.Lang = "de-de"
	unusual.RecordingTimeout = 1e21
	unusual.SpeechBegin = 0.00001
	unusual.WakeWordChunksToSave = -3
	unusual.ContinuousListen = true
	unusual.Hallucinations = []string{"thank you", ""}
	unusual.NativeSources = nil
	unusual.Bare = true
	for want, config := range map[string]listener.Config{
		"fake-0-simple-c905be56": listener.DefaultConfig(),
		"fake-0-simple-399b4c76": {},
		"fake-0-simple-8ee401b6": unusual,
	} {
		if got := idBehind(config); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

// A setting that the id left out would reuse the passes of another configuration.
func TestEveryListenerSettingIsInTheID(t *testing.T) {
	usual := idBehind(listener.DefaultConfig())
	for field := range reflect.TypeFor[listener.Config]().Fields() {
		config := listener.DefaultConfig()
		switch value := reflect.ValueOf(&config).Elem().FieldByIndex(field.Index).Addr().Interface().(type) {
		case *bool:
			*value = !*value
		case *int:
			*value++
		case *float64:
			*value++
		case *string:
			*value += "x"
		case *[]string:
			*value = append(*value, "x")
		}
		if idBehind(config) == usual {
			t.Errorf("%s does not change the id: add it to configText", field.Name)
		}
	}
}
