package dataset_test

import (
	"fmt"
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/internal/test/must"
)

// statCounter counts the clips that are looked for.
type statCounter struct {
	fs.FS
	clips *int
}

func (s statCounter) Stat(name string) (fs.FileInfo, error) {
	if strings.HasSuffix(name, ".mp3") {
		*s.clips++
	}
	return fs.Stat(s.FS, name)
}

func TestListingThatCannotFitIsRefused(t *testing.T) {
	small, available := *dataset.SmallListingBytes, *dataset.AvailableBytes
	t.Cleanup(func() { *dataset.SmallListingBytes, *dataset.AvailableBytes = small, available })
	memory := 100e6
	*dataset.SmallListingBytes, *dataset.AvailableBytes = 1e6, func() float64 { return memory }

	var table strings.Builder
	table.WriteString("path\tsentence\tduration\n")
	for i := range 2500 {
		fmt.Fprintf(&table, "%d.mp3\tYes\t5\n", i)
	}
	files{"en/validated.tsv": table.String(), "en/clips/0.mp3": "x"}.create(t)
	var stats int
	wantError := func(role dataset.Role, hours float64, want string) {
		t.Helper()
		opts := dataset.Options{Role: role, Hours: hours, Votes: &dataset.Votes{}}
		_, err := dataset.FindThrough("en", opts, func(disk fs.FS) fs.FS { return statCounter{disk, &stats} })
		if (err == nil) != (want == "") || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%g hours of %s: got %v, want %q", hours, role, err, want)
		}
	}
	wantError(dataset.Background, 0, "en has over 2,000 clips, too many for the 100 MB of memory that is available here: take a subset with --hours")
	wantError(dataset.Background, 3, "lower --hours from 3")
	wantError(dataset.Negatives, 0, "name a smaller table")
	if stats > 0 {
		t.Errorf("%d clips were looked for before the refusals", stats)
	}
	wantError(dataset.Background, 0.01, "most of those tried cannot be used")

	for i := 1; i < 200; i++ {
		must.OK(t, os.Link("en/clips/0.mp3", fmt.Sprintf("en/clips/%d.mp3", i)))
	}
	wantError(dataset.Background, 0.01, "")
	memory = 4e9
	wantError(dataset.Background, 0, "")
}
