// Package native loads shared libraries at run time, and names the Debian packages that hold them.
package native

/*
#cgo LDFLAGS: -ldl
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

// dlerror is per thread, so it is read in the same call.
static void *open_library(const char *path, char **error) {
	void *handle = dlopen(path, RTLD_LAZY | RTLD_GLOBAL);
	if (!handle) *error = strdup(dlerror());
	return handle;
}

static const char *file_of(void *symbol) {
	Dl_info info;
	return dladdr(symbol, &info) ? info.dli_fname : "";
}
*/
import "C"

import (
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"unsafe"
)

// A Library stays loaded until the process ends.
type Library struct {
	name    string
	handle  unsafe.Pointer
	missing []string
}

// Open loads a library by path or soname. Its symbols become visible to
// libraries that are loaded later.
func Open(name string) (*Library, error) {
	path := C.CString(name)
	defer C.free(unsafe.Pointer(path))
	var message *C.char
	handle := C.open_library(path, &message) //nolint:gocritic // it sees the pointer check that cgo generates
	if handle == nil {
		defer C.free(unsafe.Pointer(message))
		return nil, errors.New(C.GoString(message))
	}
	return &Library{name: name, handle: handle}, nil
}

// Holds reports whether a folder has a library of this soname.
func Holds(dir, soname string) bool {
	_, err := os.Lstat(filepath.Join(dir, soname))
	return err == nil
}

// OpenIn loads a library from a folder that the system's loader does not search.
// What the library needs is taken from that folder too when it is there.
func OpenIn(dir, soname string) (*Library, error) { return openIn(dir, soname, map[string]bool{}) }

// openIn loads the dependencies first: the loader then knows them by their sonames.
func openIn(dir, soname string, seen map[string]bool) (*Library, error) {
	seen[soname] = true
	path := filepath.Join(dir, soname)
	needed, err := dependencies(path)
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", path, err)
	}
	for _, name := range needed {
		if !seen[name] && Holds(dir, name) {
			if _, err := openIn(dir, name, seen); err != nil {
				return nil, err
			}
		}
	}
	return Open(path)
}

func dependencies(path string) ([]string, error) {
	f, err := elf.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return f.ImportedLibraries()
}

// Optional returns the address of a function, or nil. cgo gives every C
// function pointer this type.
func (l *Library) Optional(symbol string) *[0]byte {
	name := C.CString(symbol)
	defer C.free(unsafe.Pointer(name))
	return (*[0]byte)(C.dlsym(l.handle, name))
}

// Need is like Optional, and makes Err report the function if it is missing.
func (l *Library) Need(symbol string) *[0]byte {
	address := l.Optional(symbol)
	if address == nil {
		l.missing = append(l.missing, symbol)
	}
	return address
}

// Err reports the first function that Need did not find.
func (l *Library) Err() error {
	if len(l.missing) > 0 {
		return fmt.Errorf("%s has no function %s", l.name, l.missing[0])
	}
	return nil
}

// FileOf is the path of the library that holds a function.
func FileOf(function *[0]byte) string { return C.GoString(C.file_of(unsafe.Pointer(function))) }

// Strings hands out C copies of Go strings, and frees them together.
type Strings []unsafe.Pointer

// Add returns a char pointer that is valid until Free.
func (s *Strings) Add(text string) unsafe.Pointer {
	p := unsafe.Pointer(C.CString(text))
	*s = append(*s, p)
	return p
}

// Free frees all the strings.
func (s *Strings) Free() {
	for _, p := range *s {
		C.free(p)
	}
	*s = nil
}
