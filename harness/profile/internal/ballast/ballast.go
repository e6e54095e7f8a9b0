// Package ballast is an engine of known cost, for the tests of profile. It is a
// package of its own because test files cannot use cgo.
package ballast

/*
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static long long thread_ns(void) {
	struct timespec t;
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &t);
	return t.tv_sec * 1000000000LL + t.tv_nsec;
}

static void *burn(void *ns) {
	for (long long end = thread_ns() + *(long long *)ns; thread_ns() < end;) {}
	return NULL;
}

static void burn_on(int second_thread, long long ns) {
	pthread_t other;
	if (second_thread) pthread_create(&other, NULL, burn, &ns);
	burn(&ns);
	if (second_thread) pthread_join(other, NULL);
}
*/
import "C"

import (
	"os"
	"strconv"
	"syscall"
	"time"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/engines"
)

// Frame is the length of the engine's frames.
const Frame = 100 * time.Millisecond

// Definition registers the engine as "ballast".
var Definition = engines.Definition{
	Name:    "ballast",
	Setting: engines.Setting{Max: 1},
	Options: []engines.Option{
		{Name: "burn", Help: "CPU time of each thread in each frame"},
		{Name: "threads", Help: "1 or 2"},
		{Name: "sleep", Help: "sleep in each frame whose first sample is not zero"},
		{Name: "c", Help: "bytes of C heap, half in one block and half in small ones"},
		{Name: "go", Help: "bytes of live Go heap, beside as much garbage"},
		{Name: "map", Help: "a file to map", Path: true},
	},
	Describe: func(engines.Config) (engines.Info, error) {
		return engines.Info{Version: "1", Runtime: "c", FrameLength: int(audio.Samples(Frame)), Sweep: []float64{0.5}, DefaultSetting: 0.5}, nil
	},
	Open: open,
}

type ballast struct {
	burn, sleep  time.Duration
	secondThread C.int
	held, litter []byte
}

func open(c engines.Config, _ float64) (engines.Engine, error) {
	b := &ballast{}
	b.burn, _ = time.ParseDuration(c.Options["burn"])
	b.sleep, _ = time.ParseDuration(c.Options["sleep"])
	if c.Options["threads"] == "2" {
		b.secondThread = 1
	}
	goBytes, _ := strconv.Atoi(c.Options["go"])
	b.held, b.litter = make([]byte, goBytes), make([]byte, goBytes)
	cBytes, _ := strconv.Atoi(c.Options["c"])
	touch := func(n int) { C.memset(C.malloc(C.size_t(n)), 1, C.size_t(n)) }
	touch(cBytes / 2)
	for range cBytes / 2 / 10000 {
		touch(10000)
	}
	if c.Options["map"] == "" {
		return b, nil
	}
	f, err := os.Open(c.Options["map"])
	if err != nil {
		return nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err == nil {
		_, err = syscall.Mmap(int(f.Fd()), 0, int(info.Size()), syscall.PROT_READ, syscall.MAP_PRIVATE)
	}
	return b, err
}

func (b *ballast) Process(frame []int16) (float64, error) {
	b.litter = nil
	C.burn_on(b.secondThread, C.longlong(b.burn))
	if frame[0] != 0 {
		time.Sleep(b.sleep)
	}
	return 0, nil
}

func (b *ballast) Close() error { return nil }
