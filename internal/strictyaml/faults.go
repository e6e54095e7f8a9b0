package strictyaml

import (
	"errors"
	"fmt"
)

// Faults gathers the mistakes in a decoded document, each with its line.
type Faults struct {
	Doc  Document
	List []error
}

// Note takes the path of keys and indexes to the value that err is about. A nil err is no mistake.
func (f *Faults) Note(err error, path ...any) {
	if err != nil {
		f.List = append(f.List, fmt.Errorf("line %d: %w", max(1, f.Doc.Line(path...)), err))
	}
}

// Refuse notes the reason if bad is true.
func (f *Faults) Refuse(bad bool, reason string, path ...any) {
	if bad {
		f.Note(errors.New(reason), path...)
	}
}

// Err is nil when there are none.
func (f *Faults) Err() error { return errors.Join(f.List...) }
