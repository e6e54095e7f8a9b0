package dataset

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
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

// eachLine calls use for each line of a text file that is not blank.
func (f *finder) eachLine(name string, use func(line string)) error {
	return f.read(name, func(r io.Reader) error {
		lines := table.NewLines(r)
		for line, number := lines.Next(); number > 0; line, number = lines.Next() {
			use(line)
		}
		return lines.Err()
	})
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

// refuseEncoding takes the error of a file that was only probed. Any fault but its encoding may mean that it is another kind of file.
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

// hasColumns reports whether a table has all the columns, besides a path.
func (f *finder) hasColumns(name string, columns ...string) bool {
	has, _ := f.probeColumns(name, columns...) // the fault is reported where the table is read
	return has
}

func (f *finder) probeColumns(name string, columns ...string) (has bool, err error) {
	err = f.read(name, func(src io.Reader) error {
		r, err := table.NewReader(src)
		has = err == nil && r.Has(columns...)
		return err
	})
	return has, err
}

// isTable reports whether a file is named as a table is.
func isTable(name string) bool {
	return hasExtension(name, tableExtensions) || transcriptList.MatchString(path.Base(name))
}

// rowFilterFor is the filter of a table that is going to be used, whose time columns it checks too.
func (f *finder) rowFilterFor(name string, s *survey) (*rowFilter, error) {
	if err := f.checkTimes(name, s); err != nil {
		return nil, err
	}
	return f.newRowFilter(name, s)
}

// readClips gives take each row's clip, and the reason if it does not suit the role. It passes over a file that locate turns into "".
func (f *finder) readClips(name string, filter *rowFilter, locate locator, take func(r *table.Reader, c Clip, objection string)) {
	var shape rowShape
	k := cutter{finder: f}
	f.allRows(name, func(r *table.Reader, file string) error {
		c := Clip{Path: strings.Clone(locate(file))}
		if c.Path == "" {
			return nil
		}
		objection := f.objection(filter, r)
		if objection == "" {
			shape.follow(r)
			from, length, err := k.part(r, shape.times, c)
			if err != nil {
				return err
			}
			if length > 0 {
				c.Details = &Details{From: from, Length: length}
			}
		}
		take(r, c.spokenBy(unescape(rowSpeaker(r))), objection)
		return nil
	})
	f.fail(k.checkUnit(name))
}

func (f *finder) noRows(name string) {
	if f.given != "" {
		f.fail(fmt.Errorf("%s has no rows", f.shown(name)))
	} else {
		f.warn("%s has no rows.", f.shown(name))
	}
}

// unescape drops the apostrophe that keeps a spreadsheet from taking a cell for a formula.
func unescape(cell string) string {
	if len(cell) > 1 && plain.Cell(cell[1:]) == cell {
		return cell[1:]
	}
	return cell
}
