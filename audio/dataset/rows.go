package dataset

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/piwwbench/piwwbench/audio/dataset/table"
	"github.com/piwwbench/piwwbench/internal/plain"
)

// read opens a regular file for parse, and puts its name in front of any error.
func (f *finder) read(name string, parse func(io.Reader) error) error {
	if !f.isFile(name) { // opening a pipe would block
		return fmt.Errorf("%s: %w", f.shown(name), fs.ErrNotExist)
	}
	file, err := f.d.FS.Open(name)
	if err == nil {
		defer file.Close()
		err = parse(file)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", f.shown(name), withoutPath(err))
	}
	return nil
}

// rows calls row for each row of a table, until it returns false or the listing has failed.
func (f *finder) rows(name string, row func(*table.Reader) bool) error {
	return f.read(name, func(src io.Reader) error {
		r, err := table.NewReader(src)
		if err != nil {
			return err
		}
		for f.err == nil && r.Next() {
			if !row(r) {
				break
			}
		}
		return r.Err()
	})
}

// refuseEncoding takes the error of a table that was only probed. Any fault but its encoding may mean that it is another kind of table.
func (f *finder) refuseEncoding(err error) {
	if errors.Is(err, plain.ErrEncoding) {
		f.fail(err)
	}
}

// allRows reads a table that the dataset depends on, and skips the rows for which row fails.
func (f *finder) allRows(name string, row func(r *table.Reader, file string) error) (rows int) {
	f.fail(f.rows(name, func(r *table.Reader) bool {
		rows++
		err := r.Fault
		if file := rowFile(r); file != "" {
			err = row(r, file)
		} else if err == nil {
			err = errors.New("the row names no file")
		}
		if err != nil {
			f.d.skip(Clip{Path: name}, fmt.Errorf("%s: %w", r.Place(), err))
			f.checkMemory()
		}
		return true
	}))
	return rows
}

func rowFile(r *table.Reader) string {
	return strings.ReplaceAll(r.Get(table.PathColumns...), `\`, "/")
}

func rowSpeaker(r *table.Reader) string {
	return r.Get("speaker", "speaker_id", "worker_id", "client_id")
}
