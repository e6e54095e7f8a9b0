// Package strictyaml decodes files that people write, with errors that name a line.
//
// It walks the document beside the Go type before the library decodes it, to
// refuse unknown keys in the user's own words and to allow three shorthands: one
// value where a list belongs, a bare key for a section with no options, and a
// bare value for a struct whose first field has the tag shorthand.
package strictyaml

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

// A Document tells where things were in the text.
type Document struct{ root *yaml.Node }

// A Checker is a destination of Decode that refuses some values.
type Checker interface {
	// CheckValue gets each key that has a single value, wherever in the document it is.
	// The error's text is put after the key.
	CheckValue(key string, value any) error
}

// Decode fills out, a pointer to a struct whose fields all have yaml tags. Empty text leaves it as it is.
func Decode(text []byte, out any) (Document, error) {
	var doc yaml.Node
	dec := yaml.NewDecoder(bytes.NewReader(text))
	if err := dec.Decode(&doc); errors.Is(err, io.EOF) {
		return Document{&doc}, nil
	} else if err != nil {
		return Document{}, plainly(err)
	}
	for {
		var next yaml.Node
		err := dec.Decode(&next)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil || next.Content[0].Tag != "!!null" {
			return Document{}, errors.New("there is more after the first YAML document")
		}
	}
	root := doc.Content[0]
	w := walker{seen: map[visit]bool{}}
	w.checker, _ = out.(Checker)
	w.walk(root, reflect.TypeOf(out).Elem(), "the file")
	if len(w.errs) > 0 {
		return Document{}, errors.Join(w.errs...)
	}
	return Document{root}, plainly(root.Decode(out))
}

func plainly(err error) error {
	if err == nil {
		return nil
	}
	return errors.New(rewording.Replace(err.Error()))
}

var rewording = strings.NewReplacer(
	"yaml: unmarshal errors:\n  ", "",
	"yaml: ", "",
	// These are what "@daily" and "*/5 * * * *" give without their quotes.
	"cannot start any token", "cannot start any token: put a value that starts with @ in quotes, and indent with spaces",
	"did not find expected alphabetic or numeric character", "put a value that starts with * or & in quotes",
	"not allowed in this context", `not allowed in this context: check this line and the one above for indentation, a no-break space, or ": " outside quotes`,
)

// Line follows keys and list indexes, and gives the line of the last that exists.
func (d Document) Line(path ...any) int {
	node, line := d.root, d.root.Line
	for _, step := range path {
		at := node
		for i, child := range at.Content {
			if at.Kind == yaml.SequenceNode && step == i {
				node, line = child, child.Line
			} else if at.Kind == yaml.MappingNode && i%2 == 0 && step == child.Value {
				node, line = at.Content[i+1], child.Line
			}
		}
		if node == at {
			break
		}
	}
	return line
}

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

type visit struct {
	node *yaml.Node
	t    reflect.Type
}

type walker struct {
	errs []error
	seen map[visit]bool // aliases may form cycles, or multiply
	// checker may be nil.
	checker Checker
}

func (w *walker) fail(node *yaml.Node, format string, args ...any) {
	w.errs = append(w.errs, fmt.Errorf("line %d: %s", node.Line, fmt.Sprintf(format, args...)))
}

func (w *walker) walk(node *yaml.Node, t reflect.Type, name string) {
	if w.seen[visit{node, t}] {
		return
	}
	w.seen[visit{node, t}] = true
	switch null := node.Tag == "!!null"; {
	case node.Kind == yaml.AliasNode:
		w.walk(node.Alias, t, name)
	case t.Kind() == reflect.Pointer:
		if null && t.Elem().Kind() == reflect.Struct {
			node.Kind, node.Tag, node.Value = yaml.MappingNode, "!!map", ""
		}
		w.walk(node, t.Elem(), name)
	case null, t.Kind() == reflect.Interface, reflect.PointerTo(t).Implements(reflect.TypeFor[yaml.Unmarshaler]()):
	case t.Kind() == reflect.Slice:
		if node.Kind == yaml.ScalarNode {
			only := *node
			*node = yaml.Node{Kind: yaml.SequenceNode, Tag: "!!seq", Line: only.Line, Anchor: only.Anchor, Content: []*yaml.Node{&only}}
		}
		if node.Kind != yaml.SequenceNode {
			w.fail(node, "%s must be a list", name)
			return
		}
		for _, item := range node.Content {
			if item.Tag == "!!null" {
				w.fail(item, "an item of %s is empty", name)
			}
			w.walk(item, t.Elem(), name)
		}
	case t.Kind() == reflect.Struct || t.Kind() == reflect.Map:
		if t.Kind() == reflect.Struct && t.NumField() > 0 && t.Field(0).Tag.Get("shorthand") != "" && node.Kind == yaml.ScalarNode {
			key, value := yaml.Node{Kind: yaml.ScalarNode, Value: t.Field(0).Tag.Get("yaml"), Line: node.Line}, *node
			*node = yaml.Node{Kind: yaml.MappingNode, Tag: "!!map", Line: value.Line, Anchor: value.Anchor, Content: []*yaml.Node{&key, &value}}
		}
		w.mapping(node, t, name)
	default:
		w.scalar(node, t, name)
	}
}

func (w *walker) mapping(node *yaml.Node, t reflect.Type, name string) {
	if node.Kind != yaml.MappingNode {
		w.fail(node, "%s must hold keys and values", name)
		return
	}
	for i := 0; i < len(node.Content); i += 2 {
		key, value := node.Content[i], node.Content[i+1]
		switch {
		case key.Tag == "!!merge" && value.Kind == yaml.SequenceNode:
			for _, item := range value.Content {
				w.walk(item, t, name)
			}
		case key.Tag == "!!merge":
			w.walk(value, t, name)
		case t.Kind() == reflect.Map:
			w.walk(value, t.Elem(), key.Value)
		default:
			if fields := fieldsOf(t); fields[key.Value] == nil {
				w.fail(key, "unknown key %q in %s: use %s", key.Value, name, strings.Join(slices.Sorted(maps.Keys(fields)), ", "))
			} else {
				w.field(key.Value, value, fields[key.Value])
			}
		}
	}
}

// field walks a key's value, and then lets the checker see it if it is well formed.
func (w *walker) field(key string, node *yaml.Node, t reflect.Type) {
	faults := len(w.errs)
	w.walk(node, t, key)
	scalar := node
	if node.Kind == yaml.AliasNode {
		scalar = node.Alias
	}
	if w.checker == nil || len(w.errs) > faults || scalar.Kind != yaml.ScalarNode || scalar.Tag == "!!null" {
		return
	}
	value := reflect.New(t)
	if scalar.Decode(value.Interface()) != nil {
		return // decoding the whole document reports it
	}
	if err := w.checker.CheckValue(key, value.Elem().Interface()); err != nil {
		w.fail(node, "%s %v", key, err)
	}
}

func fieldsOf(t reflect.Type) map[string]reflect.Type {
	fields := map[string]reflect.Type{}
	for f := range t.Fields() {
		key, options, _ := strings.Cut(f.Tag.Get("yaml"), ",")
		if options == "inline" {
			maps.Copy(fields, fieldsOf(f.Type))
		} else if key != "" && key != "-" {
			fields[key] = f.Type
		}
	}
	return fields
}

var leadingZeros = regexp.MustCompile(`^([-+]?)0+(\d+)$`)

// TrimLeadingZeros keeps a whole number such as 010 from being read as octal.
func TrimLeadingZeros(number string) string { return leadingZeros.ReplaceAllString(number, "$1$2") }

func (w *walker) scalar(node *yaml.Node, t reflect.Type, name string) {
	want := "text"
	switch zero := reflect.Zero(t); {
	case t == reflect.TypeFor[time.Duration]():
		want = "a time with a unit, such as 30s"
	case zero.CanInt() || zero.CanUint():
		want = "a whole number"
	case zero.CanFloat():
		want = "a number"
	case t.Kind() == reflect.Bool:
		want = "true or false"
	}
	// Templates quote everything. Reading such a value as if it were bare is no guess.
	if node.Kind == yaml.ScalarNode && t.Kind() != reflect.String {
		node.Tag, node.Style = "", 0
		node.Value = TrimLeadingZeros(node.Value)
	}
	switch {
	case node.Kind != yaml.ScalarNode:
		w.fail(node, "%s must be %s; put a value that holds \": \" in quotes", name, want)
	// The library would read "" as zero, and cut 1.5 down to 1.
	case node.Decode(reflect.New(t).Interface()) != nil, node.ShortTag() == "!!null", want == "a whole number" && node.ShortTag() != "!!int":
		w.fail(node, "%s must be %s, not %q", name, want, node.Value)
	}
}
