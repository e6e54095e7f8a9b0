package deploy

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/piwwbench/piwwbench/internal/strictyaml"
)

// ESPHome's dialect of YAML. A value is resolved only when it is asked for, so
// that a secret or an include that has nothing to do with wake words need not exist.

// The limits end files that include or refer to themselves.
const (
	maxSteps       = 20000
	maxNesting     = 40
	maxTextLength  = 1 << 16
	maxIncludeRead = 200
)

// A value is a node, with the file that it is in and the variables of the includes that led there. Its node is nil when it is absent.
type value struct {
	*yaml.Node
	file    string
	vars    map[string]value
	nesting int
}

func (v value) child(node *yaml.Node) value {
	v.Node = node
	v.nesting++
	return v
}

func (v value) errorf(format string, args ...any) error {
	return fmt.Errorf("%s line %d: %w", v.file, v.Line, fmt.Errorf(format, args...))
}

func (v value) isNull() bool { return v.Node == nil || v.Tag == "!!null" }

func (v value) hasTag(tag string) bool { return v.Node != nil && v.Tag == tag }

// A document is a device's file with all that it includes.
type document struct {
	// dir is the main file's folder, where the paths of models start.
	dir           string
	substitutions map[string]value
	steps, reads  int
}

func (d *document) load(file string, from value) (value, error) {
	if d.reads++; d.reads > maxIncludeRead {
		return value{}, fmt.Errorf("%s: over the limit of %d included files", file, maxIncludeRead)
	}
	text, err := strictyaml.ReadFile(file)
	if err != nil {
		return value{}, err
	}
	var root yaml.Node
	if err := yaml.Unmarshal(text, &root); err != nil {
		return value{}, fmt.Errorf("%s: %w", file, err)
	}
	from.file = file
	if len(root.Content) == 0 {
		return from.child(nil), nil
	}
	return from.child(root.Content[0]), nil
}

// resolve follows aliases, includes, secrets, and substitutions that stand for a whole value.
func (d *document) resolve(v value) (_ value, err error) {
	for v.Node != nil {
		if d.steps++; d.steps > maxSteps || v.nesting > maxNesting {
			return v, v.errorf("it refers to itself, or is over the limits of %d levels and %d values", maxNesting, maxSteps)
		}
		switch whole := d.standsFor(v); {
		case v.Kind == yaml.AliasNode:
			v = v.child(v.Alias)
		case v.Tag == "!include":
			v, err = d.include(v)
		case v.Tag == "!secret":
			v, err = d.secret(v)
		case whole.Node != nil:
			whole.nesting = v.nesting + 1
			v = whole
		case strings.HasPrefix(v.Tag, "!include_dir") || v.Tag == "!env_var" || v.Tag == "!lambda":
			return v, v.errorf("piwwbench does not evaluate %s: %s", v.Tag, resolveAdvice)
		default:
			return v, nil
		}
		if err != nil {
			return v, err
		}
	}
	return v, nil
}

const resolveAdvice = `give the output of "esphome config" in place of this file`

func (d *document) include(v value) (value, error) {
	plain := *v.Node
	plain.Tag = ""
	name := v.child(&plain)
	if v.Kind == yaml.MappingNode {
		keys, err := d.fields(name)
		if err != nil {
			return v, err
		}
		vars, err := d.fields(keys["vars"])
		if err != nil {
			return v, err
		}
		name = keys["file"]
		v.vars = overlay(v.vars, vars)
	}
	file, err := d.text(name)
	if err != nil {
		return v, err
	}
	included, err := d.load(within(filepath.Dir(v.file), file), v)
	if _, unread := errors.AsType[*os.PathError](err); unread {
		return v, v.errorf("%w", err)
	}
	if err != nil || included.Node == nil || included.Kind != yaml.MappingNode {
		return included, err
	}
	keys, err := d.fields(included)
	if err != nil {
		return v, err
	}
	defaults, err := d.fields(keys["defaults"])
	included.vars = overlay(defaults, included.vars)
	return included, err
}

// secret looks beside the file that asks, and then beside the main one.
func (d *document) secret(v value) (value, error) {
	file := filepath.Join(filepath.Dir(v.file), "secrets.yaml")
	if !isFile(file) {
		file = filepath.Join(d.dir, "secrets.yaml")
	}
	secrets, err := d.load(file, v)
	if err != nil {
		return v, v.errorf("the secret %q: %w", v.Value, err)
	}
	keys, err := d.fields(secrets)
	if err == nil && keys[v.Value].Node == nil {
		err = v.errorf("%s has no secret %q", file, v.Value)
	}
	return keys[v.Value], err
}

func overlay(under, over map[string]value) map[string]value {
	all := map[string]value{}
	maps.Copy(all, under)
	maps.Copy(all, over)
	return all
}

// A field is a key and its value.
type field struct {
	key string
	value
}

// ordered gives a mapping's fields, after those that "<<" merges in. Of equal keys the last counts.
func (d *document) ordered(v value) ([]field, error) {
	v, err := d.resolve(v)
	if err != nil || v.isNull() {
		return nil, err
	}
	if v.Kind != yaml.MappingNode {
		return nil, v.errorf("keys and values are needed here")
	}
	var merged, own []field
	seen := map[string]bool{}
	for i := 0; i+1 < len(v.Content); i += 2 {
		d.steps++
		f := field{v.Content[i].Value, v.child(v.Content[i+1])}
		if f.key != "<<" {
			if seen[f.key] {
				return nil, v.child(v.Content[i]).errorf("%q is given twice", f.key)
			}
			seen[f.key] = true
			own = append(own, f)
			continue
		}
		sources, _, err := d.list(f.value)
		if err != nil {
			return nil, err
		}
		for _, source := range sources {
			more, err := d.ordered(source)
			if err != nil {
				return nil, err
			}
			merged = append(more, merged...)
		}
	}
	return append(merged, own...), nil
}

func (d *document) fields(v value) (map[string]value, error) {
	ordered, err := d.ordered(v)
	keys := map[string]value{}
	for _, f := range ordered {
		keys[f.key] = f.value
	}
	return keys, err
}

// list takes a single value for a list of one.
func (d *document) list(v value) (items []value, isList bool, err error) {
	if v, err = d.resolve(v); err != nil || v.isNull() {
		return nil, false, err
	}
	if v.Kind != yaml.SequenceNode {
		return []value{v}, false, nil
	}
	for _, node := range v.Content {
		items = append(items, v.child(node))
	}
	return items, true, nil
}

var (
	variable   = regexp.MustCompile(`\$(\w+|\{\s*\w+\s*\})`)
	expression = regexp.MustCompile(`\$\{[^}]+\}|<%.+?%>`)
)

// lookUp takes a match of [variable]. The result is absent for a name that nothing defines.
func (d *document) lookUp(v value, match string) value {
	name := strings.Trim(match, "${} \t")
	if own, ok := v.vars[name]; ok {
		return own
	}
	return d.substitutions[name]
}

// standsFor is absent unless the value is one defined variable and nothing else.
func (d *document) standsFor(v value) value {
	if v.Tag != "!!str" || v.Value == "" || variable.FindString(v.Value) != v.Value {
		return value{}
	}
	return d.lookUp(v, v.Value)
}

// text gives a scalar after substitution, or "" for none.
func (d *document) text(v value) (string, error) {
	v, err := d.resolve(v)
	switch {
	case err != nil || v.isNull():
		return "", err
	case v.Kind != yaml.ScalarNode:
		return "", v.errorf("a single value is needed here")
	case v.Tag == "!literal":
		return v.Value, nil
	}
	unknown := variable.ReplaceAllStringFunc(v.Value, func(match string) string {
		if d.lookUp(v, match).Node == nil {
			return match
		}
		return "_"
	})
	if left := expression.FindString(unknown); left != "" {
		return "", v.errorf("%q is not a substitution that these files define: define it, or %s", left, resolveAdvice)
	}
	length := len(v.Value)
	text := variable.ReplaceAllStringFunc(v.Value, func(match string) string {
		defined := d.lookUp(v, match)
		if defined.Node == nil || err != nil {
			return match
		}
		defined.nesting = v.nesting + 1
		match, err = d.text(defined)
		if length += len(match); length > maxTextLength {
			err = v.errorf("its substitutions are over the limit of %d bytes", maxTextLength)
		}
		return match
	})
	return text, err
}
