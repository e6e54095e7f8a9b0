package sphinx

/*
#include <stdint.h>
#include <stddef.h>

typedef struct {
	void (*set_log)(void *);
	void *(*new_scale)(double, int, int);
	double (*log10)(void *, int);
	int (*free_scale)(void *);
	void *(*read)(void *, const char *, int, void *);
	int32_t (*probability)(void *, const char *, ...);
	int (*free)(void *);
} language;

static void *language_scale(language *l) {
	l->set_log(NULL);
	return l->new_scale(1.0001, 0, 0);
}

static void *language_read(language *l, void *scale, void *path) { return l->read(NULL, path, 0, scale); }

static double language_chance(language *l, void *scale, void *model, void *word, void *before) {
	return l->log10(scale, l->probability(model, word, before, NULL));
}

static void language_free(language *l, void *scale, void *model) {
	if (model) l->free(model);
	l->free_scale(scale);
}
*/
import "C"

import (
	"fmt"
	"unsafe"

	"github.com/piwwbench/piwwbench/internal/native"
)

// A Language knows how common words are.
type Language struct {
	calls        *C.language
	scale, model unsafe.Pointer
}

// OpenLanguage loads the language model.
func (f Files) OpenLanguage() (*Language, error) {
	lib, err := f.open()
	if err != nil {
		return nil, err
	}
	l := &Language{calls: &C.language{
		set_log:     lib.Need("err_set_logfp"),
		new_scale:   lib.Need("logmath_init"),
		log10:       lib.Need("logmath_log_to_log10"),
		free_scale:  lib.Need("logmath_free"),
		read:        lib.Need("ngram_model_read"),
		probability: lib.Need("ngram_probv"),
		free:        lib.Need("ngram_model_free"),
	}}
	if err := lib.Err(); err != nil {
		return nil, err
	}
	var s native.Strings
	defer s.Free()
	l.scale = C.language_scale(l.calls)
	if l.model = C.language_read(l.calls, l.scale, s.Add(f.LanguageModel)); l.model == nil {
		l.Close()
		return nil, fmt.Errorf("cannot load the language model %s", f.LanguageModel)
	}
	return l, nil
}

// Chance is the base-10 logarithm of a word's probability after another, or anywhere
// if that is empty. It is far below -10 for a word that the model lacks.
func (l *Language) Chance(before, word string) float64 {
	var s native.Strings
	defer s.Free()
	var history unsafe.Pointer
	if before != "" {
		history = s.Add(before)
	}
	return float64(C.language_chance(l.calls, l.scale, l.model, s.Add(word), history))
}

// Close frees the model.
func (l *Language) Close() { C.language_free(l.calls, l.scale, l.model) }
