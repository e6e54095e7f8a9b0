package options

import (
	"reflect"
	"sync"

	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/internal/disk"
)

// keys gives the YAML key of each field in a section, by the field's address.
func keys(section any) map[any]string {
	found := map[any]string{}
	var walk func(reflect.Value)
	walk = func(v reflect.Value) {
		for field, value := range v.Fields() {
			if value.Kind() == reflect.Struct {
				walk(value)
			} else {
				found[value.Addr().Interface()] = field.Tag.Get("yaml")
			}
		}
	}
	walk(reflect.ValueOf(section).Elem())
	return found
}

// checkedByKey holds the options that have a check. A key has the same check in every section.
var checkedByKey = sync.OnceValue(func() map[string]Option {
	checked := map[string]Option{}
	for _, s := range []Section{&Bench{}, &Compare{}, &Profile{}, &Check{}, &Watch{}, &Listener{}} {
		key := keys(s)
		for _, o := range s.Declare() {
			if o.Check != nil {
				checked[key[o.Value]] = o
			}
		}
	}
	return checked
})

// CheckKey checks a value in a configuration file. The error reads on from the key.
func CheckKey(key string, value any) error { return checkedByKey()[key].check(value) }

// texts points to the texts that an option holds: the items of a list, or its one text if that is given.
func (o Option) texts() (texts []*string) {
	if text, ok := o.Value.(*string); ok && *text != "" {
		return []*string{text}
	}
	if list, ok := o.Value.(*[]string); ok {
		for i := range *list {
			texts = append(texts, &(*list)[i])
		}
	}
	return texts
}

// Resolve makes a section's relative paths, those in engine specs too, start at dir.
// It calls refuse for a spec that cannot be parsed, with its key and its index in a list.
func Resolve(s Section, dir string, refuse func(err error, key string, index int)) {
	for _, o := range s.Declare() {
		for i, text := range o.texts() {
			switch {
			case takesPath(o.Help) && *text != o.NotAPath:
				*text = ResolvePath(*text, dir)
			case takesSpec(o.Help):
				spec, err := engines.ParseSpec(*text)
				if err != nil {
					refuse(err, keys(s)[o.Value], i)
					continue
				}
				*text = spec.RelativeTo(dir).String()
			}
		}
	}
}

// ResolvePath makes a relative path start at dir, and takes "~" for the home folder.
func ResolvePath(path, dir string) string {
	if path == "" {
		return ""
	}
	return disk.Within(dir, disk.ExpandHome(path))
}
