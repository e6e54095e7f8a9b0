package dataset_test

import (
	"fmt"
	"log"
	"os"
	"testing/fstest"
	"time"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/dataset"
)

// A layout of your own is a Dataset that you fill in: here, two stretches of one
// recording. It goes into corpus.Options as a listed one does.
func Example() {
	take := func(start, length time.Duration, speaker string) dataset.Clip {
		return dataset.Clip{Path: "mono16.ogg", Details: &dataset.Details{
			From: audio.Samples(start), Length: audio.Samples(length),
			Columns: map[string]string{"speaker": speaker}, // the report groups misses by these
		}}
	}
	set := &dataset.Dataset{
		Name:  "session",
		FS:    os.DirFS("../testdata"),
		Clips: []dataset.Clip{take(0, 400*time.Millisecond, "A"), take(500*time.Millisecond, 250*time.Millisecond, "B")},
	}
	for _, clip := range set.Clips {
		samples, err := set.Load(clip, time.Minute)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(set.File(clip), "has", len(samples), "samples")
	}
	// Output:
	// session/mono16.ogg from 0.00 s has 6400 samples
	// session/mono16.ogg from 0.50 s has 4000 samples
}

// Any file system will do whose files can seek, such as an embed.FS.
func ExampleFromFS() {
	set, err := dataset.FromFS("kitchen", fstest.MapFS{"monday/1.wav": {}, "monday/notes.txt": {}, "tuesday/1.flac": {}})
	if err != nil {
		log.Fatal(err)
	}
	for _, clip := range set.Clips {
		fmt.Println(set.File(clip))
	}
	// Output:
	// kitchen/monday/1.wav
	// kitchen/tuesday/1.flac
}
