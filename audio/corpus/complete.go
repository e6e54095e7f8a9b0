package corpus

import (
	"cmp"
	"fmt"
	"io/fs"
	"slices"

	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/audio/internal/fault"
)

// complete checks the options and fills in defaults. It does not change the caller's datasets.
func (o *Options) complete() error {
	o.Tail = cmp.Or(o.Tail, DefaultTail)
	if o.Tail < 0 || o.Tail > MaxTail {
		return fmt.Errorf("a tail of %v is outside the limits of 0 to %v", o.Tail, MaxTail)
	}
	for _, sets := range o.Roles {
		*sets = slices.Clone(*sets)
		for i, set := range *sets {
			var err error
			if (*sets)[i], err = asListed(set); err != nil {
				return err
			}
		}
	}
	return nil
}

// asListed returns the dataset, or if it was made by hand a copy that is as a
// listing would be: sorted, with sizes, and with each clip once.
func asListed(set *dataset.Dataset) (*dataset.Dataset, error) {
	if set == nil {
		return nil, fmt.Errorf("%w dataset: one of them is nil", dataset.ErrUnusable)
	}
	if set.FS == nil && len(set.Clips) > 0 {
		return nil, fmt.Errorf("%w dataset %q: set its FS to the file system that holds its clips", dataset.ErrUnusable, set.Name)
	}
	listed := true
	for i, c := range set.Clips {
		if from, length := c.Part(); from < 0 || length < 0 || from > 0 && length == 0 {
			return nil, fmt.Errorf("%w dataset %q: %q has From %d and Length %d: a part starts at 0 or later, and has a Length",
				dataset.ErrUnusable, set.Name, c.Path, from, length)
		}
		sized := c.Size > 0 || isEmptyFile(set, c)
		listed = listed && sized && (i == 0 || set.Clips[i-1].Compare(c) < 0)
	}
	if listed {
		return set, nil
	}

	mended := *set
	mended.Clips = slices.SortedStableFunc(slices.Values(set.Clips), dataset.Clip.Compare)
	mended.Clips = slices.CompactFunc(mended.Clips, func(a, b dataset.Clip) bool { return a.Compare(b) == 0 })
	if n := len(set.Clips) - len(mended.Clips); n > 0 {
		mended.LeftOut = append(slices.Clone(set.LeftOut), dataset.LeftOut{Reason: "listed more than once", Clips: n})
	}
	for i, c := range mended.Clips {
		if c.Size > 0 {
			continue
		}
		// A file that fails here fails again when rendered, and is reported then.
		info, err := fs.Stat(set.FS, c.Path)
		if fault.Is(err) {
			return nil, fault.Stop(set.File(c), err)
		}
		if err == nil {
			mended.Clips[i].Size, mended.Clips[i].Modified = info.Size(), info.ModTime()
		}
	}
	return &mended, nil
}

// isEmptyFile spares a large listing from being copied for one such file.
func isEmptyFile(set *dataset.Dataset, c dataset.Clip) bool {
	info, err := fs.Stat(set.FS, c.Path)
	return err == nil && info.Size() == 0 && c.Size == 0
}
