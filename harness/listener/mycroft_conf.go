package listener

import (
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"

	"github.com/piwwbench/piwwbench/internal/jsonc"
)

// sectionOf names the object of a mycroft.conf that holds a setting. It is empty for the top.
func sectionOf(key string) string {
	switch key {
	case "lang", "confirm_listening", "filter_hallucinations", "hallucination_list":
		return ""
	case "native_sources":
		return "Audio"
	}
	return "listener"
}

func section(top map[string]any, name string) map[string]any {
	if name == "" {
		return top
	}
	object, _ := top[name].(map[string]any)
	return object
}

// ReadMycroftConf overlays the settings in a device's mycroft.conf, which is
// JSON with comments. [WarnOfUnused] names the keys that this passes over.
func (c *Config) ReadMycroftConf(path string) error {
	top, err := jsonc.ReadFile(path)
	if err != nil {
		return err
	}
	if err := c.Overlay(top); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// Overlay is ReadMycroftConf for a file that has been decoded.
func (c *Config) Overlay(top map[string]any) error {
	for _, name := range []string{"listener", "Audio"} {
		if section(top, name) == nil && top[name] != nil {
			return fmt.Errorf("%s must be a JSON object", name)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(c.fields())) {
		value := section(top, sectionOf(key))[key]
		if key == "chunk_size" {
			value = chunkSizeIn(top)
		}
		if value == nil {
			continue
		}
		if err := c.Set(key, value); err != nil {
			return err
		}
	}
	return nil
}

// chunkSizeIn finds the size among the settings of the microphone's plug-in.
func chunkSizeIn(top map[string]any) any {
	microphone := section(section(top, "listener"), "microphone")
	module, named := microphone["module"].(string)
	if !named {
		module = "ovos-microphone-plugin-alsa"
	}
	return section(microphone, module)["chunk_size"]
}

// WarnOfUnused names the keys of a mycroft.conf's listener section that a port, with piwwbench's parts, has no use for.
func WarnOfUnused(log *slog.Logger, path string) {
	top, _ := jsonc.ReadFile(path) // ReadMycroftConf reports a bad file
	known := new(Config).fields()
	var unused []string
	for key := range section(top, "listener") {
		_, isSetting := known[key]
		used := isSetting && sectionOf(key) == "listener" && key != "chunk_size"
		// Package deploy reads the wake word.
		used = used || key == "wake_word" || key == "microphone" && chunkSizeIn(top) != nil
		if !used {
			unused = append(unused, key)
		}
	}
	if len(unused) > 0 {
		slices.Sort(unused)
		log.Warn("the ports do not use these listener settings: "+strings.Join(unused, ", "), "file", path)
	}
}

// MycroftConf returns the content of a file for an installed listener. It has that of the file at path, if
// one is given, and over it the settings that differ from the defaults or that keys names.
func (c Config) MycroftConf(path string, keys []string) (top map[string]any, err error) {
	top = map[string]any{}
	if path != "" {
		if top, err = jsonc.ReadFile(path); err != nil {
			return nil, err
		}
	}
	if c.Bare {
		c.ConfirmListening, c.FakeBargeIn, c.FilterHallucinations = false, false, false
	}
	for _, key := range slices.Concat(c.changed(DefaultConfig()), keys) {
		name := sectionOf(key)
		if section(top, name) == nil {
			top[name] = map[string]any{}
		}
		section(top, name)[key] = c.fields()[key].Interface()
	}
	return top, nil
}
