// Package sphinx calls Debian's PocketSphinx library, which it loads at run time.
package sphinx

/*
#include <stdint.h>
#include <stdlib.h>

typedef struct {
	void (*set_log)(void *);
	void *(*args)(void);
	void *(*config)(void *, void *, int32_t, ...);
	int (*free_config)(void *);
	void *(*init)(void *);
	int (*start)(void *);
	int (*end)(void *);
	int (*process)(void *, const int16_t *, size_t, int, int);
	const char *(*hypothesis)(void *, int32_t *);
	char *(*look_up)(void *, const char *);
	int (*free)(void *);
} sphinx;

static void *sphinx_start(sphinx *s, void *model, void *dict, void *search, void *target, void *threshold) {
	s->set_log(NULL);
	void *config = s->config(NULL, s->args(), 1,
		"-hmm", model, "-dict", dict, search, target, "-kws_threshold", threshold, NULL);
	if (!config) return NULL;
	void *decoder = s->init(config);
	s->free_config(config);
	if (decoder && s->start(decoder) < 0) {
		s->free(decoder);
		return NULL;
	}
	return decoder;
}

static int sphinx_knows(sphinx *s, void *decoder, void *word) {
	char *phones = s->look_up(decoder, word);
	int known = phones != NULL;
	free(phones);
	return known;
}

// A hypothesis stays until the utterance ends, so each hit starts a new one.
static int sphinx_process(sphinx *s, void *decoder, const int16_t *frame, size_t n) {
	if (s->process(decoder, frame, n, 0, 0) < 0) return -1;
	if (!s->hypothesis(decoder, NULL)) return 0;
	return s->end(decoder) < 0 || s->start(decoder) < 0 ? -1 : 1;
}

// The whole utterance at once is normalised by its own mean, so earlier ones leave no trace.
static const char *sphinx_transcribe(sphinx *s, void *decoder, const int16_t *samples, size_t n) {
	if (s->process(decoder, samples, n, 0, 1) < 0 || s->end(decoder) < 0) return NULL;
	const char *text = s->hypothesis(decoder, NULL);
	return text ? text : "";
}

static int sphinx_restart(sphinx *s, void *decoder) { return s->start(decoder); }

static void sphinx_free(sphinx *s, void *decoder) { s->free(decoder); }
*/
import "C"

import (
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"unsafe"

	"github.com/piwwbench/piwwbench/internal/disk"
	"github.com/piwwbench/piwwbench/internal/native"
)

// Debian's library, and its models for US English.
const (
	soname       = "libpocketsphinx.so.3"
	systemModels = "/usr/share/pocketsphinx/model/en-us"
)

// Files are one installation's library and its models for US English.
type Files struct {
	Model, Dictionary, LanguageModel string
	// Hint says how to get them when they are missing.
	Hint string
	// libraries is empty for the system's.
	libraries string
}

// Find gives the copy that "make dist-engines" put under a home, or else the system's.
func Find(homeDir string) Files {
	dir := disk.EngineDir(homeDir, "pocketsphinx")
	f, models := Files{Hint: native.InstallAdvice("libpocketsphinx3", "pocketsphinx-en-us")}, systemModels
	if libraries := filepath.Join(dir, "lib"); native.Holds(libraries, soname) {
		f = Files{Hint: "unpack the engines' archive again, or delete " + dir + " to use the system's", libraries: libraries}
		models = filepath.Join(dir, "model")
	}
	f.Model = filepath.Join(models, "en-us")
	f.Dictionary = filepath.Join(models, "cmudict-en-us.dict")
	f.LanguageModel = filepath.Join(models, "en-us.lm.bin")
	return f
}

func (f Files) open() (*native.Library, error) {
	if f.libraries == "" {
		return native.Open(soname)
	}
	return native.OpenIn(f.libraries, soname)
}

// A Library is loaded, from Path.
type Library struct {
	calls *C.sphinx
	Path  string
}

// Load loads the library.
func (f Files) Load() (*Library, error) {
	l, err := f.open()
	if err != nil {
		return nil, err
	}
	calls := &C.sphinx{
		set_log:     l.Need("err_set_logfp"),
		args:        l.Need("ps_args"),
		config:      l.Need("cmd_ln_init"),
		free_config: l.Need("cmd_ln_free_r"),
		init:        l.Need("ps_init"),
		start:       l.Need("ps_start_utt"),
		end:         l.Need("ps_end_utt"),
		process:     l.Need("ps_process_raw"),
		hypothesis:  l.Need("ps_get_hyp"),
		look_up:     l.Need("ps_lookup_word"),
		free:        l.Need("ps_free"),
	}
	return &Library{calls, native.FileOf(calls.init)}, l.Err()
}

// A Decoder follows one stream.
type Decoder struct {
	calls  *C.sphinx
	handle unsafe.Pointer
}

// Start searches for a "-keyphrase", for those in a "-kws" file, or by a "-lm" language model.
func (l *Library) Start(model, dict, search, target string, threshold float64) (*Decoder, error) {
	var s native.Strings
	defer s.Free()
	handle := C.sphinx_start(l.calls, s.Add(model), s.Add(dict), s.Add(search), s.Add(target), s.Add(strconv.FormatFloat(threshold, 'g', -1, 64)))
	if handle == nil {
		return nil, fmt.Errorf("PocketSphinx could not load the acoustic model in %s", model)
	}
	return &Decoder{l.calls, handle}, nil
}

// Knows reports whether a word is in the dictionary.
func (d *Decoder) Knows(word string) bool {
	var s native.Strings
	defer s.Free()
	return C.sphinx_knows(d.calls, d.handle, s.Add(word)) != 0
}

// Process returns 1 when a keyword search has a hit.
func (d *Decoder) Process(frame []int16) (float64, error) {
	hit := C.sphinx_process(d.calls, d.handle, (*C.int16_t)(&frame[0]), C.size_t(len(frame)))
	if hit < 0 {
		return 0, errors.New("PocketSphinx failed to process a frame")
	}
	return float64(hit), nil
}

// Transcribe decodes one utterance, which must not be empty.
func (d *Decoder) Transcribe(samples []int16) (string, error) {
	found := C.sphinx_transcribe(d.calls, d.handle, (*C.int16_t)(&samples[0]), C.size_t(len(samples)))
	text := C.GoString(found)
	if found == nil || C.sphinx_restart(d.calls, d.handle) < 0 {
		return "", errors.New("PocketSphinx failed to decode an utterance")
	}
	return text, nil
}

// Close frees the decoder.
func (d *Decoder) Close() error {
	C.sphinx_free(d.calls, d.handle)
	return nil
}
