package sherpa

/*
#include <stdint.h>

// The layout of SherpaOnnxKeywordSpotterConfig in the pinned release. The library gives a default to a field that is zero.
typedef struct {
	int32_t sample_rate, feature_dim;
	struct {
		const char *encoder, *decoder, *joiner;
		const char *other_models[3];
		const char *tokens;
		int32_t threads;
		const char *provider;
		int32_t debug;
		const char *unused[4];
		int32_t unused_size;
		const char *more_models[2];
	} model;
	int32_t active_paths, trailing_blanks;
	float boost, threshold;
	const char *keywords_file, *keywords;
	int32_t keywords_size;
} spotter_config;

typedef struct { const char *keyword; } result;

typedef struct {
	void *(*create)(const spotter_config *);
	void (*destroy)(void *);
	void *(*create_stream)(void *);
	void (*destroy_stream)(void *);
	void (*accept)(void *, int32_t, const float *, int32_t);
	int32_t (*ready)(void *, void *);
	void (*decode)(void *, void *);
	result *(*result)(void *, void *);
	void (*destroy_result)(result *);
	void (*reset)(void *, void *);
} sherpa;

static void *sherpa_create(sherpa *s, spotter_config *config) { return s->create(config); }
static void *sherpa_stream(sherpa *s, void *spotter) { return s->create_stream(spotter); }

static int sherpa_process(sherpa *s, void *spotter, void *stream, const float *samples, int32_t n) {
	int fired = 0;
	s->accept(stream, 16000, samples, n);
	while (s->ready(spotter, stream)) {
		s->decode(spotter, stream);
		result *r = s->result(spotter, stream);
		if (r && r->keyword && r->keyword[0]) {
			fired = 1;
			s->reset(spotter, stream);
		}
		s->destroy_result(r);
	}
	return fired;
}

static void sherpa_close(sherpa *s, void *spotter, void *stream) {
	s->destroy_stream(stream);
	s->destroy(spotter);
}
*/
import "C"

import (
	"fmt"
	"os"
	"path/filepath"
	"unsafe"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/internal/native"
)

// The library finds its own ONNX Runtime beside it.
const (
	libraryFile = "libsherpa-onnx-c-api.so"
	runtimeFile = "libonnxruntime.so"
)

type library struct {
	calls *C.sherpa
	path  string
}

func load(path string) (*library, error) {
	if err := os.Setenv("ORT_DISABLE_TELEMETRY", "1"); err != nil {
		return nil, err
	}
	l, err := native.Open(path)
	if err != nil {
		return nil, err
	}
	calls := &C.sherpa{
		create:         l.Need("SherpaOnnxCreateKeywordSpotter"),
		destroy:        l.Need("SherpaOnnxDestroyKeywordSpotter"),
		create_stream:  l.Need("SherpaOnnxCreateKeywordStream"),
		destroy_stream: l.Need("SherpaOnnxDestroyOnlineStream"),
		accept:         l.Need("SherpaOnnxOnlineStreamAcceptWaveform"),
		ready:          l.Need("SherpaOnnxIsKeywordStreamReady"),
		decode:         l.Need("SherpaOnnxDecodeKeywordStream"),
		result:         l.Need("SherpaOnnxGetKeywordResult"),
		destroy_result: l.Need("SherpaOnnxDestroyKeywordResult"),
		reset:          l.Need("SherpaOnnxResetKeywordStream"),
	}
	return &library{calls, path}, l.Err()
}

type spotter struct {
	calls          *C.sherpa
	handle, stream unsafe.Pointer
	samples        []float32
}

func (l *library) start(s *setup, threshold float64) (engines.Engine, error) {
	var texts native.Strings
	defer texts.Free()
	text := func(s string) *C.char { return (*C.char)(texts.Add(s)) }
	config := &C.spotter_config{
		sample_rate:   audio.SampleRate,
		feature_dim:   80,
		boost:         C.float(s.boost),
		threshold:     C.float(threshold),
		keywords:      text(s.spelling),
		keywords_size: C.int32_t(len(s.spelling)),
	}
	config.model.encoder = text(s.model.encoder)
	config.model.decoder = text(s.model.decoder)
	config.model.joiner = text(s.model.joiner)
	config.model.tokens = text(s.model.tokens)
	config.model.threads = 1
	handle := C.sherpa_create(l.calls, config)
	if handle == nil {
		return nil, fmt.Errorf("sherpa-onnx could not load the model in %s", filepath.Dir(s.model.encoder))
	}
	return &spotter{calls: l.calls, handle: handle, stream: C.sherpa_stream(l.calls, handle)}, nil
}

func (s *spotter) Process(frame []int16) (float64, error) {
	s.samples = s.samples[:0]
	for _, sample := range frame {
		s.samples = append(s.samples, float32(sample)/32768)
	}
	return float64(C.sherpa_process(s.calls, s.handle, s.stream, (*C.float)(&s.samples[0]), C.int32_t(len(frame)))), nil
}

func (s *spotter) Close() error {
	C.sherpa_close(s.calls, s.handle, s.stream)
	return nil
}
