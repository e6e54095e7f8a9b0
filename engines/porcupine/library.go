package porcupine

/*
#cgo LDFLAGS: -rdynamic
#include <stdint.h>
#include <stdio.h>

typedef struct {
	const char *(*version)(void);
	int32_t (*frame_length)(void);
	void (*init)(void);
	int (*process)(void *, const int16_t *, int32_t *);
	void (*close)(void *);
	int (*errors)(char ***, int32_t *); // from version 3
	void (*free_errors)(char **);
} pv;

typedef const char *text;

static text pv_version(pv *p) { return p->version(); }
static int pv_frame_length(pv *p) { return p->frame_length(); }

// The error stack belongs to the thread, so it is printed in the call that failed.
static int pv_explain(pv *p, int status) {
	char **messages;
	int32_t count;
	if (status && p->errors && p->free_errors && p->errors(&messages, &count) == 0) {
		for (int i = 0; i < count; i++) fprintf(stderr, "%s\n", messages[i]);
		p->free_errors(messages);
	}
	return status;
}

static int pv_init(pv *p, int major, void *key, void *params, void *model, float sensitivity, void **out) {
	text models[] = {model};
	if (major == 1)
		return ((int (*)(text, int32_t, text *, float *, void **))p->init)(params, 1, models, &sensitivity, out);
	if (major <= 3)
		return pv_explain(p, ((int (*)(text, text, int32_t, text *, float *, void **))p->init)(
			key, params, 1, models, &sensitivity, out));
	return pv_explain(p, ((int (*)(text, text, text, int32_t, text *, float *, void **))p->init)(
		key, params, "cpu:1", 1, models, &sensitivity, out));
}

// Returns 1 for a hit, 0 for none, or a negated status.
static int pv_process(pv *p, void *handle, const int16_t *frame) {
	int32_t index = -1;
	int status = pv_explain(p, p->process(handle, frame, &index));
	return status ? -status : index >= 0;
}

static void pv_close(pv *p, void *handle) { p->close(handle); }
*/
import "C"

import (
	"fmt"
	"unsafe"

	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/internal/native"
)

type library struct {
	calls       *C.pv
	version     string
	major       int
	frameLength int
}

func load(path string) (*library, error) {
	l, err := native.Open(path)
	if err != nil {
		return nil, err
	}
	calls := &C.pv{
		version:      l.Need("pv_porcupine_version"),
		frame_length: l.Need("pv_porcupine_frame_length"),
		init:         l.Need("pv_porcupine_init"),
		process:      l.Need("pv_porcupine_process"),
		close:        l.Need("pv_porcupine_delete"),
		errors:       l.Optional("pv_get_error_stack"),
		free_errors:  l.Optional("pv_free_error_stack"),
	}
	if err := l.Err(); err != nil {
		return nil, err
	}
	lib := &library{calls: calls, version: C.GoString(C.pv_version(calls)), frameLength: int(C.pv_frame_length(calls))}
	// The arguments of pv_porcupine_init change between releases, and a wrong guess corrupts memory.
	var minor int
	_, err = fmt.Sscanf(lib.version, "%d.%d", &lib.major, &minor)
	if err != nil || lib.major < 1 || lib.major == 1 && minor < 9 || lib.major > 4 {
		return nil, fmt.Errorf("%s is Porcupine %s; versions 1.9 to 4 are supported", path, lib.version)
	}
	return lib, nil
}

// statusText names a pv_status_t.
func statusText(status C.int) string {
	names := []string{
		1: "out of memory", 2: "I/O error", 3: "invalid argument", 5: "key error", 6: "invalid state", 7: "runtime error",
		8: "activation error", 9: "activation limit reached", 10: "activation throttled", 11: "activation refused",
	}
	if status > 0 && int(status) < len(names) && names[status] != "" {
		return names[status]
	}
	return fmt.Sprintf("status %d", status)
}

type detector struct {
	calls  *C.pv
	handle unsafe.Pointer
}

func (l *library) start(key, params, model string, sensitivity float64) (engines.Engine, error) {
	var s native.Strings
	defer s.Free()
	var handle unsafe.Pointer
	//nolint:gocritic // it sees the pointer check that cgo generates
	if status := C.pv_init(l.calls, C.int(l.major), s.Add(key), s.Add(params), s.Add(model), C.float(sensitivity), &handle); status != 0 {
		return nil, fmt.Errorf("version %s could not start with %s: %s", l.version, model, statusText(status))
	}
	return &detector{l.calls, handle}, nil
}

func (d *detector) Process(frame []int16) (float64, error) {
	result := C.pv_process(d.calls, d.handle, (*C.int16_t)(&frame[0]))
	if result < 0 {
		return 0, fmt.Errorf("processing a frame: %s", statusText(-result))
	}
	return float64(result), nil
}

func (d *detector) Close() error {
	C.pv_close(d.calls, d.handle)
	return nil
}
