package detect_test

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"os"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/audio/pcm"
	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/engines/enginetest"
	"github.com/piwwbench/piwwbench/engines/worker"
	"github.com/piwwbench/piwwbench/harness/detect"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
)

func init() { engines.Register(enginetest.Fake("fake")) }

func TestMain(m *testing.M) {
	worker.Main()
	os.Exit(m.Run())
}

// wav is silence with a click at half of full scale just before each of the times.
func wav(seconds int, milliseconds ...int) *fstest.MapFile {
	samples := make([]int16, seconds*audio.SampleRate)
	for _, ms := range milliseconds {
		samples[ms*16-1] = 16384
	}
	data, le := pcm.Bytes(samples), binary.LittleEndian
	header := le.AppendUint32([]byte("RIFF"), uint32(36+len(data)))
	header = append(header, "WAVEfmt \x10\x00\x00\x00\x01\x00\x01\x00\x80\x3e\x00\x00\x00\x7d\x00\x00\x02\x00\x10\x00data"...)
	return &fstest.MapFile{Data: append(le.AppendUint32(header, uint32(len(data))), data...)}
}

func clips(t *testing.T) []*dataset.Dataset {
	t.Helper()
	set, err := dataset.FromFS("d", fstest.MapFS{
		"a.wav": wav(1),
		"b.wav": wav(6, 2000, 2080, 2960, 3040, 5000),
		"c.wav": wav(0),
		"d.wav": {Data: []byte("not audio")},
	})
	if err != nil {
		t.Fatal(err)
	}
	set.Skipped = []dataset.Skipped{{File: "d/gone.wav", Reason: "a broken link"}}
	return []*dataset.Dataset{set}
}

func TestRun(t *testing.T) {
	for _, tt := range []struct {
		spec string
		opts detect.Options
		a, b string
	}{
		{"fake", detect.Options{Jobs: 1}, `[]`, `[{"seconds":2},{"seconds":3.04},{"seconds":5}]`},
		{"fake", detect.Options{Jobs: 9, Pad: time.Second}, `[]`, `[{"seconds":3},{"seconds":4.04},{"seconds":6}]`},
		{"fake:scores=true,setting=0.6", detect.Options{}, `[],"max_score":0`, `[],"max_score":0.5`},
	} {
		var got []string
		err := detect.Run(t.Context(), testenv.Prepare(t, tt.spec, "click"), clips(t), tt.opts, func(r detect.Result) error {
			if r.Error != "" {
				r.Error = "why"
			}
			line, err := json.Marshal(r)
			got = append(got, string(line))
			return err
		})
		want := []string{
			`{"file":"d/gone.wav","error":"why"}`,
			`{"file":"d/a.wav","detections":` + tt.a + `}`,
			`{"file":"d/b.wav","detections":` + tt.b + `}`,
			`{"file":"d/c.wav","error":"why"}`,
			`{"file":"d/d.wav","error":"why"}`,
		}
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s %+v: %v\n%s", tt.spec, tt.opts, err, diff)
		}
	}
}

func TestRunStops(t *testing.T) {
	for _, tt := range []struct {
		spec    string
		pad     time.Duration
		emitErr error
		want    string
	}{
		{"fake:fault=error,at=4", 0, nil, "on d/b.wav: the fake failed"},
		{"fake:setting=0.1/0.2", 0, nil, "takes one setting"},
		{"fake", -time.Second, nil, "padding of -1s"},
		{"fake", 0, errors.New("disk full"), "disk full"},
	} {
		err := detect.Run(t.Context(), testenv.Prepare(t, tt.spec, "click"), clips(t), detect.Options{Pad: tt.pad},
			func(detect.Result) error { return tt.emitErr })
		_, blamed := errors.AsType[*detect.EngineError](err)
		if err == nil || !strings.Contains(err.Error(), tt.want) || blamed != strings.Contains(tt.spec, "fault") {
			t.Errorf("%s: got %#v, want %q", tt.spec, err, tt.want)
		}
	}
}
