package snowboy

/*
#include <stdint.h>

// The functions of the shim that "engines install" builds.
typedef struct {
	void *(*open)(const char *, const char *, const char *, float, int);
	int (*process)(void *, const int16_t *, int);
	void (*close)(void *);
} shim;

static void *shim_open(shim *s, void *resource, void *model, void *sensitivity, float gain, int frontend) {
	return s->open(resource, model, sensitivity, gain, frontend);
}
static int shim_process(shim *s, void *detector, const int16_t *frame, int n) { return s->process(detector, frame, n); }
static void shim_close(shim *s, void *detector) { s->close(detector); }
*/
import "C"

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"unsafe"

	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/internal/native"
)

type library struct {
	calls *C.shim
	blas  string
}

// load loads a BLAS and then the shim, which is linked without one so that it
// can be built for any architecture with the cross compiler alone.
func load(dir, blasOption string) (*library, error) {
	blas, err := loadBLAS(dir, blasOption)
	if err != nil {
		return nil, err
	}
	l, err := native.Open(filepath.Join(dir, "libsnowboy.so"))
	if err != nil {
		return nil, fmt.Errorf("%w; to repair it run: piwwbench engines install snowboy", err)
	}
	calls := &C.shim{open: l.Need("piwwbench_snowboy_open"), process: l.Need("piwwbench_snowboy_process"), close: l.Need("piwwbench_snowboy_close")}
	return &library{calls, blas}, l.Err()
}

// loadBLAS loads the one that the option names, or the engine's own copy, or the
// system's, and returns its path. That of the copy starts at the engine's folder,
// so that results do not depend on where the home is.
func loadBLAS(dir, option string) (string, error) {
	libraries := filepath.Join(dir, "lib")
	own := option == "" && native.Holds(libraries, blasSoname)
	var blas *native.Library
	var err error
	if own {
		blas, err = native.OpenIn(libraries, blasSoname)
	} else {
		blas, err = native.Open(cmp.Or(option, blasSoname))
	}
	switch {
	case err == nil:
	case own:
		return "", fmt.Errorf("%w: %w; unpack the engines' archive again, or delete %s to use the system's BLAS", engines.ErrNotInstalled, err, libraries)
	case option != "":
		return "", fmt.Errorf("%w: blas: %w", engines.ErrOption, err)
	default:
		return "", fmt.Errorf("%w: %w; %s", engines.ErrNotInstalled, err, native.InstallAdvice(native.BLASPackage()))
	}
	path := realPath(native.FileOf(blas.Need("cblas_sgemm")))
	if own {
		path = strings.TrimPrefix(path, realPath(dir)+"/")
	}
	return path, blas.Err()
}

func realPath(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

// blasName tells BLAS libraries apart by where Debian puts them. The choice
// changes Snowboy's speed up to fivefold.
func (l *library) blasName() string {
	for _, name := range []string{"atlas", "openblas", "blis"} {
		if strings.Contains(l.blas, name) {
			return name
		}
	}
	if filepath.Base(filepath.Dir(l.blas)) == "blas" {
		return "reference-blas"
	}
	return "blas"
}

type detector struct {
	calls  *C.shim
	handle unsafe.Pointer
}

// start has no error to return: Snowboy aborts the process when it cannot load a model.
func (l *library) start(c *setup, sensitivity float64) *detector {
	var s native.Strings
	defer s.Free()
	var frontend C.int
	if c.frontend {
		frontend = 1
	}
	value := strconv.FormatFloat(sensitivity, 'f', -1, 64)
	return &detector{l.calls, C.shim_open(l.calls, s.Add(c.resource), s.Add(c.model), s.Add(value), C.float(c.gain), frontend)}
}

func (d *detector) Process(frame []int16) (float64, error) {
	// The result is a hotword's number, 0 for none, -2 for silence or -1 for an error.
	switch result := C.shim_process(d.calls, d.handle, (*C.int16_t)(&frame[0]), C.int(len(frame))); {
	case result > 0:
		return 1, nil
	case result == -1:
		return 0, errors.New("the detector failed to process a frame")
	}
	return 0, nil
}

func (d *detector) Close() error {
	C.shim_close(d.calls, d.handle)
	return nil
}
