package dataset_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/internal/test/must"
)

// wantClips checks only the clips and their parts.
func wantClips(t *testing.T, name string, opts dataset.Options, clips string) {
	t.Helper()
	d, err := dataset.Find(name, opts)
	if err != nil {
		t.Errorf("%s as %s: %v", name, opts.Role, err)
		return
	}
	var got []string
	for _, c := range d.Clips {
		text := c.Path
		if from, length := c.Part(); length > 0 {
			text += fmt.Sprintf("@%g-%g", audio.Seconds(from), audio.Seconds(from+length))
		}
		got = append(got, text)
	}
	if strings.Join(got, " ") != clips {
		t.Errorf("%s as %s: got %q, want %q\n%s", name, opts.Role, got, clips, summary(d))
	}
}

func wantStop(t *testing.T, name string, opts dataset.Options, cause string) {
	t.Helper()
	if d, err := dataset.Find(name, opts); err == nil {
		t.Errorf("%s as %s gives %s, want a stop for %q", name, opts.Role, summary(d), cause)
	} else if !strings.Contains(err.Error(), cause) {
		t.Errorf("%s as %s: %v, want %q", name, opts.Role, err, cause)
	}
}

func TestTimeColumns(t *testing.T) {
	for _, text := range []string{
		"filename\tonset\toffset\tevent_label\na.wav\t0.5\t1.25\talexa",
		"path,onset,offset,duration\na.wav,0.5,1.25,4",
		"path,start,stop\na.wav,0.5,1.25",
		"path,begin,duration\na.wav,0.5,0.75",
		"path,offset,duration\na.wav,0.5,0.75",
		"path,start,length\na.wav,0.5,0.75",
		"path,start,dur\na.wav,0.5,0.75",
		"path,start,finish\na.wav,0.5,1.25",
		"path,in,out\na.wav,0.5,1.25",
		"path,Anfang,Ende\na.wav,0.5,1.25",
		"path,from,to\na.wav,0.5,1.25",
		"path,Begin Time (s),End Time (s)\na.wav,0.5,1.25",
		"path,startMs,endMs\na.wav,500,1250",
		"path,offset_ms,duration[ms]\na.wav,500,750",
		"path,start_sample,end_sample\na.wav,4000,10000",
		"path,start,stop,duration\na.wav,4000,10000,0.75",
		"path,keyword_start,keyword_end\na.wav,0.5,1.25",
		"path;start;end\na.wav;0:00.5;00:00:01,250",
		"path,start_ms,end_ms\na.wav,500 ms,1250 ms",
		"path,start,end\na.wav,0.5 s,1250ms",
		`[{"audio_file_path": "a.wav", "start": 0.5, "end": 1.25}]`,
	} {
		t.Run(text, func(t *testing.T) {
			files{"a.wav": "2s", "t.csv": text}.create(t)
			wav := must.Read(t, "a.wav")
			copy(wav[24:], []byte{0x40, 0x1f, 0, 0, 0x80, 0x3e, 0, 0}) // 8 kHz
			must.OK(t, os.WriteFile("a.wav", wav, 0o644))
			wantClips(t, "t.csv", positives, "a.wav@0.5-1.25")
			wantClips(t, ".", positives, "a.wav@0.5-1.25")
		})
	}
}

func TestTimesThatAreNotUnderstood(t *testing.T) {
	files{
		"a.wav own/day.wav": "2s",
		"frames.csv":        "path,start_frame,end_frame\na.wav,50,125\n",
		"bare.csv":          "path,start,end\na.wav,500,1250\n",
		"one.csv":           "path,time\na.wav,1.5\n",
		"own/day.csv":       "start,end,label\n0.5,1,alexa\n",
	}.create(t)
	wantStop(t, "frames.csv", positives, "columns start_frame and end_frame hold times that are not understood")
	wantStop(t, "bare.csv", positives, "put the unit in the headings")
	wantStop(t, "own", background, "own/day.csv: no column names the audio files")
	want(t, "one.csv", background, "Manifest: a.wav", "Column time of one.csv does not cut the clips. If it places a clip in its file, call it start or end.")
}

func TestLabelColumns(t *testing.T) {
	for _, form := range [][3]string{
		{"label", "Alexa", "unknown"}, {"label", "1", "0"}, {"label", "positive", "negative"}, {"label", "alexa", "not_alexa"},
		{"is_hotword", "1.0", "0.0"}, {"isKeyword", "TRUE", "FALSE"}, {"wake_word", "yes", "no"}, {"wake_word", "alexa", ""},
		{"class", "wake-word", "not-wake-word"}, {"target", "1", "-1"}, {"alexa", "1", "0"}, {"type", "pos", "neg"}, {"palabra", "alexa", "otro"},
		{"keyword,label", "alexa,1", "alexa,0"}, {"target,category", "0,alexa", "1,dog"}, {"text,is_keyword", "a lexa,1", "a Lexus,0"},
		{"text,label", "alexa,0", "hello,1"}, {"text,keyword", "alexa,alexa", "hello,alexa"},
	} {
		t.Run(strings.Join(form[:], " "), func(t *testing.T) {
			text := fmt.Sprintf("path,%s\na.wav,%s\nb.wav,%s\n", form[0], form[1], form[2])
			files{"m/a.wav m/b.wav t/a.wav t/b.wav": "x", "m/manifest.csv t/takes.csv": text}.create(t)
			for _, name := range []string{"m", "t", "t/takes.csv"} {
				wantClips(t, name, positives, "a.wav")
				for _, opts := range []dataset.Options{background, negatives, noise} {
					wantClips(t, name, opts, "b.wav")
				}
			}
			d, err := dataset.List("t/takes.csv")
			must.OK(t, err)
			if len(d.Clips) != 2 {
				t.Errorf("List gives %q", paths(d))
			}
		})
	}
}

func TestColumnsThatDoNotGiveTheKeyword(t *testing.T) {
	files{
		"a.wav b.wav": "x",
		"notes.csv":   "path,label,speaker\na.wav,quiet,Alexa\nb.wav,far,Bob\n",
		"words.csv":   "path,label\na.wav,jarvis\nb.wav,computer\n",
		"texts.csv":   "path,text\na.wav,jarvis\nb.wav,jarvis\n",
		"classes.csv": "path,label\na.wav,1\nb.wav,2\n",
		"sounds.csv":  "path,target,category\na.wav,0,dog\nb.wav,14,birds\n",
		"remarks.csv": "path,remark\na.wav,said alexa twice\nb.wav,fine\n",
		"places.csv":  "path,position,time\na.wav,1,12:30\nb.wav,2,12:31\n",
		"unsure.csv":  "path,is_keyword\na.wav,1\nb.wav,maybe\n",
	}.create(t)
	wantClips(t, "notes.csv", positives, "a.wav b.wav")
	for _, name := range []string{"notes.csv", "words.csv", "texts.csv", "sounds.csv"} {
		wantClips(t, name, background, "a.wav b.wav")
	}
	wantClips(t, "places.csv", positives, "a.wav b.wav")
	wantStop(t, "remarks.csv", positives, "column remark has the keyword in some rows only")
	wantStop(t, "words.csv", positives, `no row of words.csv has "alexa" in column label`)
	wantStop(t, "texts.csv", positives, `no transcript in texts.csv holds "alexa"`)
	wantStop(t, "classes.csv", background, "holds the numbers of classes")
	wantStop(t, "unsure.csv", background, `column is_keyword holds "maybe"`)
}

func TestCellsThatSayTooLittle(t *testing.T) {
	files{
		"a.wav b.wav c.wav": "x",
		"gap.csv":           "path,is_hotword\na.wav,1\nb.wav,0\nc.wav,\n",
		"blank.csv":         "path,text\na.wav,\n",
		"points.csv":        "path;start_ms;end_ms\na.wav;1.250;2.500\n",
	}.create(t)
	want(t, "gap.csv", background, "Manifest: b.wav", "1 the label is empty", "1 the label is the keyword")
	want(t, "blank.csv", background, "Manifest: a.wav", "Column text of blank.csv is empty, so it cannot show which clips hold the keyword.")
	want(t, "points.csv", positives, "Manifest:",
		`points.csv: line 2: "1.250" under start_ms may have decimals or a thousands separator: write a whole number with no separator`)
}

func TestTablesNearAudio(t *testing.T) {
	for name, text := range map[string]string{
		"test.json":            `[{"id": "1", "is_hotword": 1, "audio_file_path": "wavs/n1.wav"}, {"id": "2", "is_hotword": 0, "audio_file_path": "wavs/n2.wav"}]`,
		"metadata.csv":         "n1|Alexa, stop.|alexa stop\nn2|In 1450|in fourteen fifty\n",
		"metadata.txt":         "wavs/n1.wav|0|alexa\nwavs/n2.wav|1|hello\n",
		"wavs/metadata.csv":    "n1.wav,alexa,en,\nn2.wav,wine glass,en,\n",
		"ss-corpus-en.tsv":     "client_id\taudio_file\tduration_ms\tprompt\ttranscription\nc\tn1.wav\t2000\tq\tI ask Alexa\nc\tn2.wav\t2000\tq\tsome words\n",
		"wavs/validated.tsv":   voiceHeader + voice("n1.wav", "Alexa", 2, 0) + voice("n2.wav", "one", 2, 0),
		"meta/all.csv":         "Datei;text\nn1.wav;alexa\nn2.wav;hallo\n",
		"manifest.jsonl":       `{"audio_filepath": "/gone/set/wavs/n1.wav", "text": "alexa"}` + "\n" + `{"audio_filepath": "/gone/set/wavs/n2.wav", "text": "no"}`,
		"titled.csv":           "Takes of May||\nwavs/n1.wav|alexa|en\nwavs/n2.wav|hello|en\n",
		"wavs/transcripts.txt": "n1\talexa\nn2\thello\n",
	} {
		t.Run(name, func(t *testing.T) {
			files{"set/wavs/n1.wav set/wavs/n2.wav": "x", "set/" + name: text}.create(t)
			wantClips(t, "set", positives, "wavs/n1.wav")
			wantClips(t, "set", background, "wavs/n2.wav")
			wantClips(t, "set/wavs", background, "n2.wav")
			if d, err := dataset.Find("set/"+name, background); err != nil || len(d.Clips) != 1 || !strings.HasSuffix(d.Clips[0].Path, "n2.wav") {
				t.Errorf("naming the table gives %+v and %v", d, err)
			}
		})
	}
}

func TestFilesWithoutARow(t *testing.T) {
	files{
		"mixed/a.wav mixed/b.wav mixed/c.wav mixed/more/d.wav clean/a.wav clean/b.wav": "x",
		"mixed/test.csv": "path,is_hotword\na.wav,1\nb.wav,0\ngone.wav,0\n",
		"clean/some.csv": "path,text\na.wav,hello\n",
	}.create(t)
	wantStop(t, "mixed", background, "mixed/test.csv would leave out or cut audio, but says nothing usable of c.wav")
	must.OK(t, os.Remove("mixed/c.wav"))
	want(t, "mixed", background, "Folder, Table: b.wav more/d.wav", "1 the label is the keyword")
	want(t, "clean", background, "Folder, Table: a.wav b.wav", "clean has no transcript for 1 of its other clips, so the keyword could not be filtered out of them.")
}

func TestTableThatCannotBeUsed(t *testing.T) {
	for _, c := range []struct{ name, text, cause string }{
		{"manifest.csv", "", "manifest.csv has no rows"},
		{"metadata.csv", "path,text\n", "metadata.csv has no rows"},
		{"validated.tsv", "", "validated.tsv has no rows"},
		{"test.json", "[]", "test.json has no rows"},
		{"metadata.csv", "which,what\nx,alexa\n", "no column names the audio files"},
		{"data.json", `{"1": {"wav": "clips/x.wav", "words": "alexa"}}`, "this form of JSON is not read"},
		{"manifest.csv", "path,text\ny.wav,alexa\nz.wav,hello\n", "none of the files that manifest.csv names is there"},
		{"events.tsv", "clips/x.wav\t0.5\t1.5\talexa\n", "has no header"},
	} {
		t.Run(c.name, func(t *testing.T) {
			files{"clips/x.wav": "x", c.name: c.text}.create(t)
			wantStop(t, ".", background, c.cause)
			wantStop(t, ".", positives, c.cause)
		})
	}
}

func TestHarmlessTableIsReported(t *testing.T) {
	files{
		"a/x.wav b/x.wav c/x.wav": "x",
		"a/speakers.csv":          "speaker,age\nann,40\n",
		"b/metadata.csv":          "file_name\ny.wav\n",
		"c/list.csv":              "file,etiqueta\nx.wav,1\n",
	}.create(t)
	want(t, "a", background, "Folder: x.wav", "A table is not used: a/speakers.csv: no column names the audio files: call it path, file, filename or audio_filepath.")
	want(t, "b", background, "Folder: x.wav", "A table is not used: none of the files that b/metadata.csv names is there, or their names are not unique.")
	want(t, "c", background, "Folder: x.wav", "A table is not used: c/list.csv has no column of transcripts or labels: if etiqueta is one, call it text or label.")
}

func TestSeveralTables(t *testing.T) {
	const first, second = "path,label\na.wav,alexa\nb.wav,other\n", "path,label\na.wav,other\nb.wav,alexa\n"
	files{
		"agree/a.wav agree/b.wav differ/a.wav differ/b.wav listed/a.wav listed/b.wav": "x",
		"agree/1.csv agree/2.csv differ/1.csv listed/1.csv":                           first,
		"differ/2.csv":        second,
		"listed/manifest.csv": "path\na.wav\nb.wav\n",
	}.create(t)
	want(t, "agree", positives, "Table: a.wav", "1 the label is not the keyword")
	wantStop(t, "differ", positives, "differ/1.csv and differ/2.csv disagree about a.wav")
	wantStop(t, "listed", positives, "listed/1.csv says which audio is the keyword")
}

func TestOtherEncodingsAreRefused(t *testing.T) {
	const word = "\xe0\xeb\xe8\xf1\xe0" // Windows-1251
	for _, c := range []struct{ name, text, given string }{
		{"manifest.csv", "path,text\nclips/1-2-0000.flac," + word, "."},
		{"manifest.csv", "path,text\nclips/1-2-0000.flac," + word, "clips"},
		{"any.csv", "path,text\nclips/1-2-0000.flac," + word, "any.csv"},
		{"any.csv", "path,text\nclips/1-2-0000.flac," + word, "."},
		{"any.csv", "path,text\nclips/1-2-0000.flac," + word, "clips"},
		{"validated.tsv", "path\tsentence\n1-2-0000.flac\t" + word, "."},
		{"validated.tsv", "\npath\tsentence\t" + word, "."},
		{"clips/1-2.trans.txt", "\n1-2-0000 " + word, "."},
		{"clips/1-2-0000.txt", "\n1.0\t2.0\t" + word, "."},
		{"clips/1-2-0000.txt", "1.0\t2.0\tx\n3.0\t4.0\t" + word, "clips/1-2-0000.txt"},
	} {
		t.Run(c.name, func(t *testing.T) {
			files{"clips/1-2-0000.flac": "5s", c.name: c.text}.create(t)
			wantStop(t, c.given, as(dataset.Background, "алиса"), "line 2 is not UTF-8: save the file as UTF-8")
		})
	}
}

func TestLabelsWithNotes(t *testing.T) {
	files{
		"notes.wav other.wav flags.wav": "9s",
		"notes.txt":                     "1.0\t2.0\talexa quiet\n3.0\t4.0\tAlexa, far\n5.0\t6.0\tnot alexa\n",
		"other.txt":                     "1.0\t2.0\tjarvis\n",
		"flags.txt":                     "1.0\t2.0\t1\n3.0\t4.0\t0\n5.0\t6.0\t1\n",
	}.create(t)
	wantClips(t, "notes.txt", positives, "notes.wav@1-2 notes.wav@3-4")
	wantClips(t, "notes.txt", negatives, "notes.wav@5-6")
	wantClips(t, "flags.txt", positives, "flags.wav@1-2 flags.wav@5-6")
	wantStop(t, "other.txt", positives, `no label in other.txt says "alexa"`)
}
