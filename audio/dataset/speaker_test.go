package dataset_test

import (
	"strings"
	"testing"

	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/internal/test/must"
)

func TestClipsKnowTheirSpeakerInEveryRole(t *testing.T) {
	for name, c := range map[string]struct {
		files files
		want  string
	}{
		"manifest":        {files{"1.wav 2.wav 3.wav": "1s", "manifest.csv": "path,speaker_id\n1.wav,'=ann\n2.wav,\n3.wav,bob\n"}, "=ann,,bob"},
		"side table":      {files{"1.wav 2.wav": "1s", "test.csv": "path,text,worker_id\n1.wav,yes,ann\n2.wav,no,bob\n"}, "ann,bob"},
		"LibriSpeech":     {files{"19-2-0000.flac 26-4-0001.flac": "1s"}, "19,26"},
		"Speech Commands": {files{"no/0a_nohash_0.wav yes/0b_nohash_1.wav": "1s"}, "0a,0b"},
		"Common Voice":    {files{"clips/1.mp3 clips/2.mp3": "1s", "validated.tsv": "client_id\tpath\tsentence\nann\t1.mp3\tYes\nbob\t2.mp3\tNo\n"}, "ann,bob"},
		"MSWC": {files{
			"en/clips/no/common_voice_en_1.wav en/clips/yes/common_voice_en_1.wav en/clips/yes/common_voice_en_2.wav": "1s",
			"en/en_splits.csv": "SET,LINK,WORD,VALID,SPEAKER,GENDER\nDEV,yes/common_voice_en_2.opus,yes,True,bob,\nDEV,no/common_voice_en_1.opus,no,True,ann,\n",
		}, "ann,,bob"},
		"folder": {files{"ann/1.wav": "1s"}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			c.files.create(t)
			for _, opts := range []dataset.Options{{Role: dataset.Negatives}, {Role: dataset.Background}, {Role: dataset.Background, Hours: 1}} {
				opts.Keyword = "alexa"
				set, err := dataset.Find(".", opts)
				must.OK(t, err)
				var speakers []string
				for _, clip := range set.Clips {
					speakers = append(speakers, clip.Speaker())
					// A stored run resumes only if its clips have the details that they had.
					if opts.Role == dataset.Background && clip.Details != nil {
						t.Errorf("%s has the details %v", clip.Path, clip.Details)
					}
				}
				if got := strings.Join(speakers, ","); got != c.want {
					t.Errorf("%g hours of %s: got %q, want %q", opts.Hours, opts.Role, got, c.want)
				}
			}
		})
	}
}
