package pocketsphinx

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

static void sphinx_free(sphinx *s, void *decoder) { s->free(decoder); }
*/
import "C"

import (
	"errors"
	"fmt"
	"strconv"
	"unsafe"

	"github.com/piwwbench/piwwbench/engines/internal/dl"
)

type library struct {
	calls *C.sphinx
	path  string
}

func load() (*library, error) {
	l, err := dl.Open(soname)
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
	return &library{calls, dl.FileOf(calls.init)}, l.Err()
}

type decoder struct {
	calls  *C.sphinx
	handle unsafe.Pointer
}

// start searches for a "-keyphrase", or for those in a "-kws" file.
func (l *library) start(model, dict, search, target string, threshold float64) (*decoder, error) {
	var s dl.Strings
	defer s.Free()
	handle := C.sphinx_start(l.calls, s.Add(model), s.Add(dict), s.Add(search), s.Add(target), s.Add(strconv.FormatFloat(threshold, 'g', -1, 64)))
	if handle == nil {
		return nil, fmt.Errorf("PocketSphinx could not load the acoustic model in %s", model)
	}
	return &decoder{l.calls, handle}, nil
}

func (d *decoder) knows(word string) bool {
	var s dl.Strings
	defer s.Free()
	return C.sphinx_knows(d.calls, d.handle, s.Add(word)) != 0
}

func (d *decoder) Process(frame []int16) (float64, error) {
	hit := C.sphinx_process(d.calls, d.handle, (*C.int16_t)(&frame[0]), C.size_t(len(frame)))
	if hit < 0 {
		return 0, errors.New("PocketSphinx failed to process a frame")
	}
	return float64(hit), nil
}

func (d *decoder) Close() error {
	C.sphinx_free(d.calls, d.handle)
	return nil
}
