package record

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/piwwbench/piwwbench/audio/dataset/table"
	"github.com/piwwbench/piwwbench/internal/plain"
)

const shortest, longest = time.Second, 30 * time.Second

// A Column is a cell of the manifest that every take gets.
type Column struct{ Key, Value string }

// Options say what to record.
type Options struct {
	Keyword, Dir, Person string
	Columns              []Column
	Takes                int
	Length               time.Duration
	// Attended is whether a person gives the answers.
	Attended bool
}

var columnName = regexp.MustCompile(`^\pL[\pL\pN_ -]*$`)

func (o Options) cells() []Column {
	cells := append([]Column{{"text", o.Keyword}, {"speaker", o.Person}}, o.Columns...)
	for i, c := range cells {
		cells[i] = Column{strings.TrimSpace(c.Key), strings.TrimSpace(c.Value)}
	}
	return cells
}

func (o Options) check() error {
	switch {
	case strings.TrimSpace(o.Keyword) == "":
		return errors.New("name the wake word with --keyword")
	case o.Dir == "":
		return errors.New("name a folder for the takes with --out")
	case o.Takes < 1:
		return errors.New("--takes must be at least 1")
	case o.Length < shortest || o.Length > longest:
		return fmt.Errorf("--length must be from %v to %v", shortest, longest)
	}
	for _, c := range o.cells() {
		if plain.Text(c.Value) != c.Value {
			return fmt.Errorf("%q holds a control character, or is not UTF-8", c.Value)
		}
	}
	return o.checkColumns()
}

func (o Options) checkColumns() error {
	var names []string
	for _, c := range o.Columns {
		name := table.ColumnName(c.Key)
		switch {
		case !columnName.MatchString(strings.TrimSpace(c.Key)):
			return fmt.Errorf("--column %q: a name starts with a letter, and has letters, digits, spaces, - and _", c.Key)
		case name == "speaker":
			return fmt.Errorf("--column %q: name who speaks with --person", c.Key)
		case slices.Contains(table.Defining([]string{"path", "text", name}), name):
			return fmt.Errorf("--column %q: that column has a meaning of its own in a manifest, so choose another name", c.Key)
		case slices.Contains(names, name):
			return fmt.Errorf("--column %q is given twice", c.Key)
		}
		names = append(names, name)
	}
	return nil
}
