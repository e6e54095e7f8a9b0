package record

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/piwwbench/piwwbench/internal/plain"
)

const (
	manifestName    = "manifest.csv"
	largestManifest = 64 << 20
	byteOrderMark   = "\ufeff"
)

// A manifest is written back as a spreadsheet saved it: with its separator,
// its byte order mark, and whatever columns were added.
type manifest struct {
	mark   bool
	comma  rune
	header []string
	rows   [][]string
}

func readManifest(path string) (*manifest, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return parseManifest(nil)
	} else if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Size() > largestManifest {
		return nil, fmt.Errorf("%s is not a file of at most %d MiB", path, largestManifest>>20)
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	m, err := parseManifest(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

func parseManifest(saved []byte) (*manifest, error) {
	text, err := plain.Decode(saved)
	if err != nil {
		return nil, err
	}
	// A spreadsheet that wrote a mark, or UTF-16, needs the mark to read UTF-8.
	mark := !bytes.Equal(text, saved)
	if len(bytes.TrimSpace(text)) == 0 {
		return &manifest{comma: ',', header: []string{"path"}}, nil
	}
	for _, comma := range ",;\t" {
		r := csv.NewReader(bytes.NewReader(text))
		r.Comma, r.FieldsPerRecord = comma, -1
		header, err := r.Read()
		m := &manifest{mark: mark, comma: comma, header: header}
		if err != nil || m.column("path") < 0 {
			continue
		}
		// Quotes are read strictly: a guess at a stray one, written back, could merge rows for good.
		if m.rows, err = r.ReadAll(); err != nil {
			return nil, err
		}
		for i, row := range m.rows {
			if len(row) > len(header) {
				return nil, fmt.Errorf("row %d has %d cells under %d columns", i+2, len(row), len(header))
			}
		}
		return m, nil
	}
	return nil, errors.New(`it is not UTF-8 CSV with a "path" column`)
}

func (m *manifest) column(name string) int {
	return slices.IndexFunc(m.header, func(h string) bool { return strings.EqualFold(strings.TrimSpace(h), name) })
}

// cells returns a column's cells that are not empty.
func (m *manifest) cells(name string) (cells []string) {
	i := m.column(name)
	for _, row := range m.rows {
		if i >= 0 && i < len(row) && strings.TrimSpace(row[i]) != "" {
			cells = append(cells, strings.TrimSpace(row[i]))
		}
	}
	return cells
}

func (m *manifest) add(cells []Column) {
	for _, c := range cells {
		if m.column(c.Key) < 0 {
			m.header = append(m.header, c.Key)
		}
	}
	row := make([]string, len(m.header))
	for _, c := range cells {
		row[m.column(c.Key)] = plain.Cell(c.Value)
	}
	m.rows = append(m.rows, row)
}

func (m *manifest) bytes() []byte {
	var b bytes.Buffer
	if m.mark {
		b.WriteString(byteOrderMark)
	}
	w := csv.NewWriter(&b)
	w.Comma = m.comma
	// Writing to a buffer cannot fail.
	_ = w.Write(m.header)
	for _, row := range m.rows {
		_ = w.Write(append(row, make([]string, len(m.header)-len(row))...))
	}
	w.Flush()
	return b.Bytes()
}
