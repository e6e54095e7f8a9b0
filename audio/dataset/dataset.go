// Package dataset turns a folder on disk into a list of clips.
//
// [Open] lists a plain tree, and opens no clip. [Find] also recognises the
// layouts of public corpora, manifests and label files, and applies their rules.
//
// A clip is a file or a part of one. A role is what the clips are for, such as
// positives or background, and decides which of them are used. A layout is a way to
// arrange audio on disk. A manifest is a table that lists a dataset; a side table
// only lies near one, and is asked about each file.
//
// To bring in audio from elsewhere, give [FromFS] any [fs.FS] whose files can
// seek. For a layout of your own, fill in a [Dataset].
package dataset

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"strings"
	"time"
	"unique"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/decode"
	"github.com/piwwbench/piwwbench/audio/internal/fault"
)

// A Dataset is a list of clips and the file system that holds them. One that is
// made by hand needs a Name, an FS and each clip's Path.
type Dataset struct {
	// Name is how results and messages refer to the dataset.
	Name string
	// Root is the folder on disk behind FS, with links resolved. It is empty
	// when the dataset is not on disk. Only with it can a benchmark tell that two
	// datasets share a file.
	Root string
	FS   fs.FS
	// Clips are listed in the order of [Clip.Compare]. A benchmark takes them in any, and each once.
	Clips []Clip
	// Skipped lists what looked like audio but cannot be used.
	Skipped []Skipped
	// Channel is read from every file of several channels, counted from 1. With 0,
	// stereo is averaged and a file of more channels gives its first.
	Channel int
	// Synthetic marks every clip as generated speech. See [Dataset.SyntheticClips].
	Synthetic bool
	// Private marks audio that a watch saved in someone's home. An appliance never serves it.
	Private bool
	// Layout names what the folder was taken for, such as "Common Voice".
	Layout string
	// LeftOut counts the sound clips that the layout's rules keep from being used.
	LeftOut []LeftOut
	// Warnings are whole sentences that belong beside any figure from the dataset.
	Warnings []string
}

// LeftOut is a number of clips, and why they are not used.
type LeftOut struct {
	Reason string `json:"reason"`
	Clips  int    `json:"clips"`
}

// A Clip is one audio file, or a part of one.
type Clip struct {
	// Path is the file's name in the dataset's FS. It starts with ".." where a
	// manifest names a file outside its folder.
	Path string
	// Size is the file's, in bytes. A benchmark looks it up when it is 0.
	Size int64
	// Modified lets a resumed run notice that the file may have changed.
	Modified time.Time
	// Details is nil for a whole file of which nothing more is known. Clips may share one.
	Details *Details

	// speaker is interned, since background has millions of clips from thousands of people.
	speaker unique.Handle[string]
}

// Details are what a table or a layout says about a clip.
type Details struct {
	// From and Length, in samples, make the clip a part of its file. A Length of 0 is the whole file.
	From, Length int64
	// Columns describe a keyword clip, such as by "speaker". For noise, "scene" names where it was recorded.
	Columns map[string]string
}

// Part returns the part of its file that the clip is, in samples. The length is 0 for a whole file.
func (c Clip) Part() (from, length int64) {
	if c.Details == nil {
		return 0, 0
	}
	return c.Details.From, c.Details.Length
}

// Speaker names who speaks in the clip, or is empty if that is unknown. The name
// means the same person only within one dataset. In a dataset that is made by
// hand, it is the column "speaker".
func (c Clip) Speaker() string {
	switch {
	case c.speaker != unique.Handle[string]{}:
		return c.speaker.Value()
	case c.Details != nil:
		return c.Details.Columns["speaker"]
	}
	return ""
}

func (c Clip) spokenBy(speaker string) Clip {
	if speaker != "" {
		c.speaker = unique.Make(speaker)
	}
	return c
}

// Compare orders clips by path, and the parts of a file by time.
func (c Clip) Compare(other Clip) int {
	if order := strings.Compare(c.Path, other.Path); order != 0 {
		return order
	}
	from, length := c.Part()
	otherFrom, otherLength := other.Part()
	return cmp.Or(cmp.Compare(from, otherFrom), cmp.Compare(length, otherLength))
}

// Skipped is a file that was left out, and why.
type Skipped struct {
	File   string `json:"file"`
	Reason string `json:"reason"`
}

// File names a clip for people: the dataset's name, the clip's path, and where a part starts.
func (d *Dataset) File(c Clip) string {
	name := filepath.Join(d.Name, c.Path)
	if from, length := c.Part(); length > 0 {
		name += fmt.Sprintf(" from %.2f s", audio.Seconds(from))
	}
	return name
}

// Open starts decoding a clip. Errors do not repeat the file's name.
func (d *Dataset) Open(c Clip) (*decode.Decoder, error) {
	if d.FS == nil {
		return nil, errors.New("the dataset has no FS to read its clips from")
	}
	f, err := d.FS.Open(c.Path)
	if errors.Is(err, fs.ErrNotExist) && d.Root != "" && !c.Modified.IsZero() {
		// So it is with every file when a disk is unplugged.
		return nil, fault.Mark(fmt.Errorf("it has gone since it was listed: %w", withoutPath(err)))
	}
	if _, onDisk := d.FS.(dirFS); err != nil && !onDisk && !fs.ValidPath(c.Path) {
		return nil, errors.New(`a clip's path must lie inside the dataset's FS, with no "/" or "./" in front`)
	}
	if err != nil {
		return nil, withoutPath(err)
	}
	r, ok := f.(io.ReadSeeker)
	if !ok {
		_ = f.Close()
		return nil, errors.New("the dataset's files cannot seek")
	}
	dec, err := decode.NewChannel(r, d.Channel)
	if err != nil {
		_ = f.Close()
		return nil, err
	}
	if from, length := c.Part(); length > 0 {
		if err := dec.Trim(from, length); err != nil {
			_ = dec.Close()
			return nil, err
		}
	}
	return dec, nil
}

// Length is the number of samples that a clip decodes to.
func (d *Dataset) Length(c Clip) (int64, error) {
	dec, err := d.Open(c)
	if err != nil {
		return 0, err
	}
	defer dec.Close()
	return dec.Length()
}

// ErrNoAudio is the reason given for a well-formed file without samples.
var ErrNoAudio = errors.New("the file holds no audio")

// ErrCut is the reason given for an utterance of which a part may be lost.
var ErrCut = errors.New("the recording is cut off, so the utterance may not be whole")

// Load decodes one utterance, and refuses one that is empty, cut or longer than limit.
// A labelled part of a cut file is given if the cut does not touch it.
func (d *Dataset) Load(c Clip, limit time.Duration) ([]int16, error) {
	dec, err := d.Open(c)
	if err != nil {
		return nil, err
	}
	defer dec.Close()
	most := int(audio.Samples(limit))
	samples, err := audio.Append(nil, dec, most+1)
	switch {
	case err != nil:
		return nil, err
	case len(samples) <= most && !dec.Whole():
		return nil, ErrCut
	case len(samples) == 0:
		return nil, ErrNoAudio
	case len(samples) > most:
		return nil, fmt.Errorf("longer than the limit of %g s for one utterance", limit.Seconds())
	}
	return samples, nil
}

// Hash identifies the listing: paths and sizes, wherever the dataset is kept.
func (d *Dataset) Hash() string {
	h := sha256.New()
	for _, c := range d.Clips {
		fmt.Fprintf(h, "%s\x00%d\n", c.Path, c.Size)
		if from, length := c.Part(); length > 0 {
			fmt.Fprintln(h, from, length)
		}
	}
	return hex.EncodeToString(h.Sum(nil))
}

func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

// ErrUnusable is wrapped by errors that say a dataset has nothing to measure with.
var ErrUnusable = errors.New("no usable")

// Unusable says why a role's datasets give no clip. skipped are those that were tried, if any.
func Unusable(role Role, sets []*Dataset, skipped []Skipped) error {
	if len(sets) == 0 {
		return fmt.Errorf("%w %s: no dataset was given", ErrUnusable, role)
	}
	var names []string
	reason := "found no audio files"
	var most int
	for _, set := range sets {
		names = append(names, set.Name)
		for _, left := range set.LeftOut {
			if left.Clips > most {
				most, reason = left.Clips, fmt.Sprintf("every clip was left out, %d of them for this reason: %s", left.Clips, left.Reason)
			}
		}
		if len(set.Skipped) > 0 && len(skipped) == 0 {
			skipped = set.Skipped
		}
	}
	if len(skipped) > 0 {
		reason = fmt.Sprintf("every clip was skipped, such as %s (%s)", skipped[0].File, skipped[0].Reason)
	}
	return fmt.Errorf("%w %s in %s: %s", ErrUnusable, role, strings.Join(names, ", "), reason)
}
