package room

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"regexp"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/audio/internal/fault"
	"github.com/piwwbench/piwwbench/internal/plain"
)

// keptTaps is how many stay in memory, at four bytes each. Further responses are read again for each use.
const keptTaps = 4 << 20

// A Set is the rooms that a benchmark's clips are played in. It is safe for concurrent use.
type Set struct {
	// Skipped are the recordings of noise that lie among the responses, as they do in published sets.
	Skipped []dataset.Skipped

	rooms []entry
	taps  int
	sum   [sha256.Size]byte
}

// An entry has either its response, or the place to read it from.
type entry struct {
	response *Response
	set      *dataset.Dataset
	clip     dataset.Clip
}

var namedNoise = regexp.MustCompile(`(?i)(^|[^a-z])noises?([^a-z]|$)`)

// Open reads every response, and fails for the first that cannot be used.
// Of a file with several channels it takes the first, unless its dataset names another.
func Open(ctx context.Context, sets []*dataset.Dataset) (*Set, error) {
	s := &Set{}
	for _, set := range sets {
		if len(set.Skipped) > 0 {
			return nil, refuse(set.Skipped[0].File, errors.New(set.Skipped[0].Reason))
		}
		// The mean of two microphones is the response of neither.
		mono := *set
		mono.Channel = max(1, set.Channel)
		for _, clip := range set.Clips {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			switch response, err := read(&mono, clip); {
			case errors.Is(err, ErrNotAResponse) && namedNoise.MatchString(clip.Path):
				s.Skipped = append(s.Skipped, dataset.Skipped{File: set.File(clip), Reason: "left out of the rooms: " + err.Error()})
			case err != nil:
				return nil, refuse(set.File(clip), err)
			default:
				s.add(entry{response, &mono, clip})
			}
		}
	}
	if len(s.rooms) == 0 {
		return nil, dataset.Unusable(dataset.Rooms, sets, s.Skipped)
	}
	return s, nil
}

func (s *Set) add(e entry) {
	chained, _ := binary.Append(s.sum[:], binary.LittleEndian, e.response.Taps) // numbers always encode
	s.sum = sha256.Sum256(chained)
	if s.taps += len(e.response.Taps); s.taps > keptTaps {
		e.response = nil
	}
	s.rooms = append(s.rooms, e)
}

func read(set *dataset.Dataset, clip dataset.Clip) (*Response, error) {
	dec, err := set.Open(clip)
	if err != nil {
		return nil, err
	}
	defer dec.Close()
	samples, err := dec.ReadFloats(int(audio.Samples(MaxLength)) + 1)
	if err != nil {
		return nil, err
	}
	return NewResponse(samples)
}

func refuse(file string, reason error) error {
	if fault.Is(reason) {
		return fault.Stop(file, reason)
	}
	return fmt.Errorf("%w room %s: %w", dataset.ErrUnusable, plain.Text(file), reason)
}

// Len is the number of rooms, which is at least 1.
func (s *Set) Len() int { return len(s.rooms) }

// Hash identifies the responses and their order, whatever their files are called.
func (s *Set) Hash() string { return fmt.Sprintf("%x", s.sum) }

// Response returns room i, whose taps the caller must not change.
func (s *Set) Response(i int) (*Response, error) {
	e := s.rooms[i]
	if e.response != nil {
		return e.response, nil
	}
	response, err := read(e.set, e.clip)
	if err != nil {
		return nil, refuse(e.set.File(e.clip), err)
	}
	return response, nil
}
