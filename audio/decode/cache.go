package decode

import (
	"fmt"
	"io"
	"io/fs"
	"slices"
	"sync"
	"syscall"

	"golang.org/x/sync/singleflight"
)

const (
	// cacheBudget bounds the sum of the entries' costs, which are about bytes of memory.
	cacheBudget = 16 << 20
	// minCost bounds the number of entries.
	minCost = cacheBudget / 1024
)

// cache holds what took a pass over a whole file to learn. A noise file is
// opened for every clip, and a long recording for each of its pieces.
var cache struct {
	sync.Mutex
	entries []cacheEntry // the most recently used last
	cost    int64
	flights singleflight.Group
}

type cacheEntry struct {
	key   string
	value any
	cost  int64
}

// remember returns what learn gave when the file behind r was last opened, if it
// has not changed since. The value is shared, and must not be modified. It is kept
// apart for each channel that the user may choose: 0 will do if that makes no difference.
func remember[T any](r io.ReadSeeker, channel int, learn func() (value T, cost int64, err error)) (T, error) {
	key, _ := identity(r)
	if key == "" {
		value, _, err := learn()
		return value, err
	}
	key += fmt.Sprintf(" %T %d", *new(T), channel)
	shared, err, _ := cache.flights.Do(key, func() (any, error) {
		if value, ok := recall(key); ok {
			return value, nil
		}
		value, cost, err := learn()
		if err == nil {
			store(cacheEntry{key, value, max(cost, minCost)})
		}
		return value, err
	})
	value, _ := shared.(T)
	return value, err
}

// rememberIndex is remember for an index, which is quickly made again for a small file.
func rememberIndex[T any](r io.ReadSeeker, learn func() (T, int64, error)) (T, error) {
	if _, size := identity(r); size < 256<<10 {
		r = nil
	}
	return remember(r, 0, learn)
}

// identity names a state of a file on disk, and gives its size. The name is empty for any other reader.
func identity(r io.ReadSeeker) (name string, size int64) {
	if s, ok := r.(*section); ok {
		_, start, size := s.Outer()
		if name, _ = identity(s.file); name == "" {
			return "", 0
		}
		return fmt.Sprintf("%s from %d for %d", name, start, size), size
	}
	f, ok := r.(interface{ Stat() (fs.FileInfo, error) })
	if !ok {
		return "", 0
	}
	info, err := f.Stat()
	if err != nil {
		return "", 0
	}
	s, ok := info.Sys().(*syscall.Stat_t)
	if !ok {
		return "", 0
	}
	return fmt.Sprint(s.Dev, s.Ino, s.Size, s.Mtim, s.Ctim), info.Size()
}

func recall(key string) (any, bool) {
	cache.Lock()
	defer cache.Unlock()
	i := slices.IndexFunc(cache.entries, func(e cacheEntry) bool { return e.key == key })
	if i < 0 {
		return nil, false
	}
	e := cache.entries[i]
	cache.entries = append(slices.Delete(cache.entries, i, i+1), e)
	return e.value, true
}

func store(e cacheEntry) {
	cache.Lock()
	defer cache.Unlock()
	cache.cost += e.cost
	for cache.cost > cacheBudget && len(cache.entries) > 0 {
		cache.cost -= cache.entries[0].cost
		cache.entries = slices.Delete(cache.entries, 0, 1)
	}
	cache.entries = append(cache.entries, e)
}
