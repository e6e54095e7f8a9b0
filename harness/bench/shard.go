package bench

import (
	"fmt"
	"strconv"
	"strings"
)

// A Shard is part Index, from 1, of a benchmark that is cut into Count parts.
// The zero value is the whole benchmark.
type Shard struct{ Index, Count int }

// MaxShards is the most parts that a benchmark can be cut into.
const MaxShards = 10000

// ParseShard reads "I/N".
func ParseShard(text string) (s Shard, err error) {
	index, count, _ := strings.Cut(text, "/")
	s.Index, _ = strconv.Atoi(strings.TrimSpace(index))
	s.Count, _ = strconv.Atoi(strings.TrimSpace(count))
	if s == (Shard{}) || s.check() != nil {
		return Shard{}, fmt.Errorf("%q is not a shard such as 2/4: they are numbered from 1, and there may be up to %d", text, MaxShards)
	}
	return s, nil
}

func (s Shard) check() error {
	if s != (Shard{}) && (s.Index < 1 || s.Index > s.Count || s.Count > MaxShards) {
		return fmt.Errorf("there is no shard %d of %d", s.Index, s.Count)
	}
	return nil
}

// String gives "I/N", or nothing for the whole benchmark.
func (s Shard) String() string {
	if s.Count == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", s.Index, s.Count)
}
