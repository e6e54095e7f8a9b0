package capture

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"
)

// Manifest is the name of the one that is written to.
const Manifest = "captures.jsonl"

// format is the newest version of a line that this release reads.
const format = 1

// A line has one of its parts.
type line struct {
	Format   int         `json:"format"`
	Event    *Event      `json:"event,omitempty"`
	Change   *change     `json:"change,omitempty"`
	Listened []Listening `json:"listened,omitempty"`
}

// A change is a person's. It deletes a clip, or else sets its label.
type change struct {
	File    string `json:"file"`
	Label   Label  `json:"label"`
	Deleted bool   `json:"deleted,omitempty"`
}

// Contents are all that a folder says.
type Contents struct {
	// Events are in the order in which they were saved, which a clock that jumps does not disturb.
	Events   []*Event
	Listened []Listening

	byFile map[string]*Event
	// lines is the number in the manifest that is written to.
	lines int
}

// Event returns nil for a file that is none of the folder's.
func (c *Contents) Event(file string) *Event { return c.byFile[file] }

// IsManifest reports whether a file's name is that of a manifest.
func IsManifest(name string) bool {
	collected, _ := path.Match("captures.*.jsonl", name)
	return collected || name == Manifest
}

// Read reads a folder of a file system. It needs no lock.
func Read(fsys fs.FS, dir string) (*Contents, error) {
	entries, err := fs.ReadDir(fsys, dir)
	if err != nil {
		return nil, err
	}
	c := &Contents{byFile: map[string]*Event{}}
	var collected, own []string
	for _, entry := range entries {
		switch name := entry.Name(); {
		case name == Manifest:
			own = append(own, name)
		case IsManifest(name):
			collected = append(collected, name)
		}
	}
	for _, name := range append(collected, own...) {
		text, err := fs.ReadFile(fsys, path.Join(dir, name))
		if err != nil {
			return nil, err
		}
		if err := c.parse(text); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	for _, entry := range entries {
		if e := c.event(entry); e != nil {
			e.HasClip = !e.Deleted
		}
	}
	slices.SortStableFunc(c.Events, undescribedFirst)
	return c, nil
}

// undescribedFirst puts the clips from before there was a manifest first, by name, wherever their labels stand in it.
func undescribedFirst(a, b *Event) int {
	if len(a.Engines) == 0 && len(b.Engines) == 0 {
		return strings.Compare(a.File, b.File)
	}
	return min(len(a.Engines), 1) - min(len(b.Engines), 1)
}

// largestClip is in bytes. A larger file is somebody else's, whatever its name.
const largestClip = 1 << 20

// event finds or adds the event of a folder's entry, or is nil if that is no clip.
func (c *Contents) event(entry fs.DirEntry) *Event {
	if !entry.Type().IsRegular() {
		return nil
	}
	if e := c.byFile[entry.Name()]; e != nil {
		return e
	}
	if info, err := entry.Info(); err != nil || info.Size() > largestClip {
		return nil
	}
	return c.named(entry.Name())
}

// named finds or adds an event. It is nil for a name that no clip has, so no line can lead out of the folder.
func (c *Contents) named(file string) *Event {
	at, isClip := TimeOf(file)
	if isClip && c.byFile[file] == nil {
		c.byFile[file] = &Event{File: file, Time: at}
		c.Events = append(c.Events, c.byFile[file])
	}
	return c.byFile[file]
}

func (c *Contents) parse(text []byte) error {
	c.lines = 0
	for raw := range bytes.Lines(text) {
		var l line
		err := json.Unmarshal(raw, &l)
		if l.Format > format {
			return fmt.Errorf("format %d is from a newer piwwbench: upgrade to read it", l.Format)
		}
		if c.lines++; err == nil {
			c.apply(l)
		}
	}
	return nil
}

func (c *Contents) apply(l line) {
	if l.Event != nil && c.named(l.Event.File) != nil {
		*c.byFile[l.Event.File] = *l.Event
	}
	if l.Change != nil && c.named(l.Change.File) != nil {
		if e := c.byFile[l.Change.File]; l.Change.Deleted {
			e.Deleted = true
		} else {
			e.Label = l.Change.Label
		}
	}
	for _, totals := range l.Listened {
		// Totals only grow, so a copy in the folder's own manifest cannot overrule a newer collected one.
		if known := c.listening(totals.Engine, totals.Since); totals.Seconds >= known.Seconds {
			*known = totals
		}
	}
}

// listening finds or adds an engine's totals.
func (c *Contents) listening(e Engine, since time.Time) *Listening {
	at := slices.IndexFunc(c.Listened, func(l Listening) bool { return l.Engine == e && l.Since.Equal(since) })
	if at < 0 {
		at = len(c.Listened)
		c.Listened = append(c.Listened, Listening{Engine: e, Since: since})
	}
	return &c.Listened[at]
}

func encode(lines ...line) ([]byte, error) {
	var text bytes.Buffer
	for _, l := range lines {
		l.Format = format
		if err := json.NewEncoder(&text).Encode(l); err != nil {
			return nil, err
		}
	}
	return text.Bytes(), nil
}
