package dataset_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
)

// files maps names to contents. A key may hold several names between spaces,
// and a content such as "3s" is that much silence as WAV.
type files map[string]string

// create writes the files in a new working directory.
func (fs files) create(t *testing.T) {
	t.Helper()
	t.Chdir(t.TempDir())
	for names, content := range fs {
		for name := range strings.FieldsSeq(names) {
			must.OK(t, os.MkdirAll(filepath.Dir(name), 0o755))
			f, err := os.Create(name)
			must.OK(t, err)
			if length, notLength := time.ParseDuration(content); notLength == nil {
				err = audio.WriteWAV(f, audio.Silence(length))
			} else {
				_, err = f.WriteString(content)
			}
			must.OK(t, err)
			must.OK(t, f.Close())
		}
	}
}

// summary has a line for the layout, the clips, and each thing left out, skipped or warned of.
func summary(d *dataset.Dataset) string {
	var clips []string
	for _, c := range d.Clips {
		text := c.Path
		if from, length := c.Part(); length > 0 {
			text += fmt.Sprintf("@%g-%g", audio.Seconds(from), audio.Seconds(from+length))
		}
		if c.Details != nil && len(c.Details.Columns) > 0 {
			text += strings.TrimPrefix(fmt.Sprint(c.Details.Columns), "map")
		}
		clips = append(clips, text)
	}
	lines := []string{strings.TrimSpace(d.Layout + ": " + strings.Join(clips, " "))}
	for _, l := range d.LeftOut {
		lines = append(lines, fmt.Sprint(l.Clips, " ", l.Reason))
	}
	for _, s := range d.Skipped {
		lines = append(lines, s.File+": "+s.Reason)
	}
	return strings.Join(append(lines, d.Warnings...), "\n")
}

func want(t *testing.T, name string, opts dataset.Options, lines ...string) {
	t.Helper()
	var got string
	if d, err := dataset.Find(name, opts); err != nil {
		got = "error: " + err.Error()
	} else {
		got = summary(d)
		for _, c := range d.Clips {
			if info, err := os.Stat(filepath.Join(d.Root, c.Path)); err != nil || info.Size() != c.Size {
				t.Errorf("%s: %s of size %d is not under the root: %v", name, c.Path, c.Size, err)
			}
		}
	}
	if diff := cmp.Diff(lines, strings.Split(got, "\n")); diff != "" {
		t.Errorf("%s as %s (-want +got):\n%s", name, opts.Role, diff)
	}
}

func as(role dataset.Role, keyword string) dataset.Options {
	return dataset.Options{Role: role, Keyword: keyword}
}

var background, positives, negatives, noise = as(dataset.Background, "alexa"), as(dataset.Positives, "alexa"), as(dataset.Negatives, "alexa"), as(dataset.Noise, "alexa")

func TestPlainTreeIsListedAsByOpen(t *testing.T) {
	files{
		"set/a.wav set/B.FLAC set/clips/c.mp3 set/book/ch01.wav set/book/ch02.wav set/12-25-2026.flac set/noise-kitchen-0001.wav set/one/take.wav": "x",
		"set/._a.wav set/.DS_Store set/__MACOSX/a.wav other/o.wav":                                                                                 "x",
		"set/README.txt set/a.txt set/one/labels.txt":                                                                                              "Recorded in the kitchen.\n1\t2\n",
		"set/one/README.txt":            "1.0\t2.0\tversions\n",
		"set/B.txt":                     "0 46797 She had your dark suit.\n",
		"set/metadata.csv set/test.tsv": "file,licence\nREADME.txt,MIT\n",
		"set/results.csv":               "file,score\na.wav,1\n",
		"set/manifest.json":             `{"name": "an app"}`,
		"manifest.csv":                  "path\nother/o.wav\n",
	}.create(t)
	must.OK(t, os.Symlink("..", "set/book/loop"))
	must.OK(t, os.Symlink("nowhere", "set/gone.wav"))
	for _, name := range []string{"set", "set/clips/", "set/a.wav", "set/README.txt"} {
		plain, err := dataset.Open(name)
		must.OK(t, err)
		for _, opts := range []dataset.Options{{}, positives, negatives, noise} {
			d, err := dataset.Find(name, opts)
			must.OK(t, err)
			if plain.Layout = d.Layout; summary(d) != summary(plain) || d.Hash() != plain.Hash() || d.Root != plain.Root || d.Name != plain.Name {
				t.Errorf("%s as %s: got\n%s\nwant\n%s", name, opts.Role, summary(d), summary(plain))
			}
		}
	}
}

func TestVideoFilesCountOnlyAlone(t *testing.T) {
	files{"phone/a.MP4 mixed/a.mp4 mixed/a.wav": "x"}.create(t)
	want(t, "phone", positives, "Folder: a.MP4")
	want(t, "mixed", positives, "Folder: a.wav", "1 video files beside other audio")
}

func TestBadOptions(t *testing.T) {
	want(t, ".", as("speech", ""), `error: "speech" is not a role: use positives, background, noise or negatives`)
	want(t, ".", dataset.Options{Hours: math.NaN()}, "error: NaN hours is outside the limits of 0 to 1000000")
	want(t, ".", dataset.Options{Votes: &dataset.Votes{MaxDown: -1}}, "error: votes cannot be negative: got 0 up and -1 down")
	want(t, "missing", background, "error: missing: no such file or directory")
}

const voiceHeader = "client_id\tpath\tsentence_id\tsentence\tsentence_domain\tup_votes\tdown_votes\tage\tgender\taccents\tvariant\tlocale\tsegment\n"

func voice(file, sentence string, up, down int) string {
	return fmt.Sprintf("c1\t%s\t5e\t%s\t\t%d\t%d\tforties\t\tScottish English\t\ten\t\n", file, sentence, up, down)
}

func TestCommonVoice(t *testing.T) {
	const en, de = "cv/cv-corpus-17.0-2024-03-15/en/", "cv/cv-corpus-17.0-2024-03-15/de/"
	first := voice("1.mp3", `"An open quote`, 2, 0)
	fs := files{
		en + "validated.tsv": voiceHeader + first + voice("2.mp3", `Alexander closed it."`, 3, 0) + voice("3.mp3", "ALEXA's here", 2, 0) +
			voice("4.mp3", "Disputed", 5, 1) + voice("5.mp3", "An echo.", 2, 0) + voice("gone.mp3", "Gone", 2, 0) + first,
		en + "train.tsv " + en + "dev.tsv " + en + "test.tsv": voiceHeader + first,
		en + "other.tsv":    voiceHeader + voice("6.mp3", "New", 1, 0),
		en + "reported.tsv": "sentence_id\tsentence\tlocale\treason\n",
		de + "train.tsv":    "client_id\tpath\tsentence\tup_votes\tdown_votes\tage\tgender\taccent\nc2\t1\tHallo\t2\t0\t\t\t\n",
		de + "clips/1.mp3 " + en + "intro.wav cv/mine.wav": "x",
	}
	for i := range 7 {
		fs[fmt.Sprint(en, "clips/", i, ".mp3")] = ""
	}
	fs.create(t)
	opts := background
	opts.ExcludeWords = []string{"Echo"}
	rest := []string{"1 listed more than once", "1 not validated", "1 the transcript holds an excluded word", "1 the transcript holds the keyword",
		"1 up-votes under 2 or down-votes over 0", en + "clips/gone.mp3: no such file or directory"}
	for name, head := range map[string]string{
		en:           "Common Voice, Folder: clips/1.mp3 clips/2.mp3 intro.wav",
		en + "clips": "Common Voice: 1.mp3 2.mp3",
		"cv":         strings.ReplaceAll("Common Voice, Folder: ~de/clips/1.mp3 ~en/clips/1.mp3 ~en/clips/2.mp3 ~en/intro.wav mine.wav", "~", "cv-corpus-17.0-2024-03-15/"),
	} {
		want(t, name, opts, append([]string{head}, rest...)...)
	}
	want(t, en+"other.tsv", background, "Common Voice:", "1 up-votes under 2 or down-votes over 0")
	want(t, en+"other.tsv", dataset.Options{Votes: &dataset.Votes{MinUp: 1}}, "Common Voice: clips/6.mp3")
	want(t, en+"validated.tsv", positives, "Common Voice: clips/3.mp3[accent:Scottish English age:forties speaker:c1]",
		"5 the transcript lacks the keyword", "1 up-votes under 2 or down-votes over 0")
}

func TestCommonVoiceV1(t *testing.T) {
	const header = "filename,text,up_votes,down_votes,age,gender,accent,duration\n"
	files{
		"v1/cv-valid-train.csv": header + "cv-valid-train/sample-000000.mp3,\"well, hello\",2,0,,,,\ncv-valid-train/sample-000001.mp3,,2,0,,,,\n" +
			"cv-valid-train/sample-000002.mp3,alexa stop,2,0,,,,\ncv-valid-train/sample-000003.mp3,hello,1,0,,,,\n",
		"v1/cv-valid-test.csv": header + "cv-valid-test/sample-000000.mp3,hello,3,0,twenties,male,us,\n",
		"v1/cv-valid-dev.csv":  header + "cv-valid-dev/sample-000000.mp3,hello,3,0,,,,\n",
		"v1/cv-valid-train/sample-000000.mp3 v1/cv-valid-train/sample-000001.mp3 v1/cv-valid-test/cv-valid-test/sample-000000.mp3 v1/cv-valid-dev/sample-000000.mp3": "x",
	}.create(t)
	train := []string{"1 the transcript holds the keyword", "1 the transcript is empty", "1 up-votes under 2 or down-votes over 0"}
	want(t, "v1", background, append([]string{"Common Voice v1: cv-valid-test/cv-valid-test/sample-000000.mp3 cv-valid-train/sample-000000.mp3",
		"1 not in cv-valid-train or cv-valid-test"}, train...)...)
	want(t, "v1/cv-valid-train", background, append([]string{"Common Voice v1: sample-000000.mp3"}, train...)...)
	want(t, "v1/cv-valid-test/cv-valid-test", background, "Common Voice v1: sample-000000.mp3")
	want(t, "v1/cv-valid-dev.csv", background, "Common Voice v1: cv-valid-dev/sample-000000.mp3")
}

func TestLibriSpeech(t *testing.T) {
	const chapter = "LibriSpeech/test-clean/1089/134686/1089-134686"
	files{
		chapter + ".trans.txt": "\ufeff1089-134686-0000 HE HOPED\r\n\r\n1089-134686-0001 A SMART MIRROR'S FRAME\r\n",
		chapter + "-0000.flac " + chapter + "-0001.flac LibriSpeech/test-clean/61/70968/61-70968-0000.flac": "x",
	}.create(t)
	opts, left := as(dataset.Background, "smart mirror"), "1 the transcript holds the keyword"
	want(t, "LibriSpeech", opts, "LibriSpeech: test-clean/1089/134686/1089-134686-0000.flac test-clean/61/70968/61-70968-0000.flac", left,
		"LibriSpeech has no transcript for 1 of its LibriSpeech clips, so the keyword could not be filtered out of them.")
	want(t, "LibriSpeech/test-clean/1089", opts, "LibriSpeech: 134686/1089-134686-0000.flac", left)
	want(t, chapter+".trans.txt", as(dataset.Negatives, "smart mirror"), "LibriSpeech: 1089-134686-0000.flac[speaker:1089]", left)
	want(t, chapter+"-0001.flac", opts, "LibriSpeech:", left)
}

func TestRealSpeechIsAllUsed(t *testing.T) {
	plain, err := dataset.Open(testenv.Data(t, "data/speech"))
	must.OK(t, err)
	d, err := dataset.Find(plain.Name, background)
	must.OK(t, err)
	if d.Layout != "LibriSpeech" || d.Hash() != plain.Hash() || len(d.Warnings) != 1 {
		t.Errorf("%s with %d of %d clips, and warnings %q", d.Layout, len(d.Clips), len(plain.Clips), d.Warnings)
	}
}

func TestDEMAND(t *testing.T) {
	files{
		"d/DKITCHEN_16k/DKITCHEN/ch01.wav d/DKITCHEN_16k/DKITCHEN/ch02.wav d/TBUS/16k/ch16.wav d/fan.wav": "x",
		"d/48k/DKITCHEN/ch01.wav d/SCAFE_48k/ch01.wav d/SCAFE_48k/ch02.wav":                               "xxx",
	}.create(t)
	want(t, "d", noise, "DEMAND, Folder: DKITCHEN_16k/DKITCHEN/ch01.wav[scene:DKITCHEN] SCAFE_48k/ch01.wav[scene:SCAFE] TBUS/16k/ch16.wav[scene:TBUS] fan.wav",
		"3 another channel or rate of the same scene")
	want(t, "d/SCAFE_48k", background, "DEMAND: ch01.wav", "1 another channel or rate of the same scene")
	want(t, "d/SCAFE_48k/ch02.wav", noise, "DEMAND: ch02.wav[scene:SCAFE]")
}

func TestSpeechCommands(t *testing.T) {
	files{
		"sc/marvin/0a7c2a8d_nohash_0.wav sc/yes/1b88bf70_nohash_1.wav sc/_background_noise_/dude_miaowing.wav sc/_background_noise_/README.md": "x",
		"sc/testing_list.txt": "yes/1b88bf70_nohash_1.wav\n",
	}.create(t)
	want(t, "sc", as(dataset.Positives, "marvin"), "Speech Commands: marvin/0a7c2a8d_nohash_0.wav[speaker:0a7c2a8d]", "1 another word than the keyword", "1 noise, not words")
	want(t, "sc", as(dataset.Background, "marvin"), "Speech Commands: yes/1b88bf70_nohash_1.wav", "1 noise, not words", "1 the transcript holds the keyword")
	want(t, "sc", noise, "Speech Commands: _background_noise_/dude_miaowing.wav[scene:dude_miaowing]", "2 words, not noise")
	want(t, "sc", as(dataset.Positives, ""), "Speech Commands:", "2 no keyword was given to choose a word's folder", "1 noise, not words")
	want(t, "sc/marvin", as(dataset.Background, "marvin"), "Speech Commands:", "1 the transcript holds the keyword")
	want(t, "sc/yes", positives, `error: sc/yes holds the word "yes", not "alexa": name the keyword's folder, or change --keyword`)
	want(t, "sc/marvin", as(dataset.Positives, "hey marvin"), "Speech Commands: 0a7c2a8d_nohash_0.wav[speaker:0a7c2a8d]")
}

func TestMUSAN(t *testing.T) {
	const music, sound, speech = "music/hd-classical/music-hd-0022.wav", "noise/free-sound/noise-free-sound-0001.wav", "speech/us-gov/speech-us-gov-0000.wav"
	const warning = " has no transcript for 1 of its MUSAN speech clips, so the keyword could not be filtered out of them."
	files{"musan/" + music + " musan/" + sound + " musan/" + speech + " musan/music/hd-classical/ANNOTATIONS": "x"}.create(t)
	want(t, "musan", noise, "MUSAN: "+music+"[scene:music] "+sound+"[scene:noise]", "1 speech, not noise")
	want(t, "musan", background, "MUSAN: "+music+" "+sound+" "+speech, "musan"+warning)
	want(t, "musan/speech", noise, "MUSAN: us-gov/speech-us-gov-0000.wav[scene:speech]", "musan/speech"+warning)
}

func TestManifest(t *testing.T) {
	files{
		"set/takes/a.wav set/takes/b.wav set/takes/unlisted.wav set/long.wav far/c.wav": "4s",
		"set/Manifest.csv": "\ufeffSpeaker;File Name;Transcript;Start;End\r\nann;takes\\a.wav;Alexa!;;\r\n\r\nbob;./takes/b.wav;a Lexus;;\r\n" +
			"cy;long.wav;alexa;0,5;1,25\r\ncy;long.wav;alexa;3;\r\ncy;long.wav;alexa;2;1\r\n;../far/c.wav;;;\r\ndi;gone.wav;alexa;;\r\ndi;;alexa;;\r\n",
		"set/empty.csv": "path\n",
		"set/names.csv": "name,text\na,b\n",
	}.create(t)
	want(t, "set", positives, "Manifest: ../far/c.wav long.wav@0.5-1.25[speaker:cy] long.wav@3-4[speaker:cy] takes/a.wav[speaker:ann]",
		"1 not in the manifest", "1 the transcript lacks the keyword", "set/Manifest.csv: line 7: the clip does not end after it starts",
		"set/Manifest.csv: line 10: the row names no file", "set/gone.wav: no such file or directory")
	want(t, "set/Manifest.csv", negatives, "Manifest: ../far/c.wav takes/b.wav[speaker:bob]", "5 the transcript holds the keyword", "set/Manifest.csv: line 10: the row names no file")
	want(t, "set/takes", background, "Manifest: b.wav", "1 not in the manifest", "1 the transcript holds the keyword", "set/Manifest.csv: line 10: the row names no file")
	want(t, "set/empty.csv", background, "error: set/empty.csv has no rows")
	want(t, "set/names.csv", background, "error: set/names.csv: no column names the audio files: call it path, file, filename or audio_filepath")

	long, err := filepath.Abs("set/long.wav")
	must.OK(t, err)
	must.OK(t, os.WriteFile("set/nemo.json", fmt.Appendf(nil, `{"audio_filepath": %q, "offset": 1, "duration": 2, "scene": "car", "metres": 3}
{"audio_filepath": "takes/a.wav", "duration": 3.9, "text": "Alexia", "scene": null}`, long), 0o644))
	must.OK(t, os.Symlink("set", "link"))
	want(t, "link/nemo.json", noise, "Manifest: long.wav@1-3[scene:car] takes/a.wav")
	want(t, "set/nemo.json", positives, "Manifest: long.wav@1-3[metres:3 scene:car] takes/a.wav", `Every transcript in set/nemo.json says "alexia", which is taken for a spelling of "alexa".`)
}

func TestManifestFindsAccentsInEitherForm(t *testing.T) {
	files{"e\u0301.wav \u00fc.wav": "x", "manifest.csv": "path\n\u00e9.wav\nu\u0308.wav\n"}.create(t)
	want(t, ".", positives, "Manifest: e\u0301.wav \u00fc.wav")
}

func TestAudacityLabels(t *testing.T) {
	files{
		"a/day.wav b/day.wav c/day.wav c/night.wav": "20s",
		"a/day.txt":    "3,000000\t4,000000\tAlexa\r\n\\\t100,0\t4000,0\r\n8,0\t8,5\tcough\r\n13\t13\talexa 2\r\n14\t14\talexa\r\n25\t26\talexa\r\n",
		"b/Labels.txt": "1.0\t2.0\tSound 1\n19.5\t21\tSound 2\n",
		"c/times.txt":  "1\t2\n",
		"c/night.txt":  "1\t2\n3\tsoon\n",
	}.create(t)
	for _, name := range []string{"a", "a/day.wav", "a/day.txt"} {
		want(t, name, positives, "Audacity labels: day.wav@3-4 day.wav@11.5-13.5 day.wav@13.5-15.5", "1 the label is not the keyword",
			"a/day.txt: the label at 25 s is past the end of the recording, at 20.00 s")
	}
	want(t, "a", background, "Audacity labels: day.wav@0-2 day.wav@5-7 day.wav@9.5-10.5 day.wav@16.5-20", "5 labelled stretches")
	want(t, "a", negatives, "Audacity labels: day.wav@8-8.5", "4 the transcript holds the keyword")
	want(t, "b", positives, "Audacity labels: day.wav@1-2 day.wav@19.5-20", `The labels in b/Labels.txt say "sound", yet each is taken for "alexa".`)
	want(t, "c/times.txt", positives, "error: c/times.txt holds labels, but which recording they mark is unclear: put it beside them as times.wav")
	want(t, "c", positives, `error: c/night.txt: line 2: "soon" is not a number of seconds from 0 to 3600000`)
	want(t, "c/day.wav", positives, "Single file: day.wav")
}

// linked makes n names for one file, which is far quicker than writing them.
func linked(t *testing.T, file, pattern string, n int) {
	t.Helper()
	for i := range n {
		must.OK(t, os.Link(file, fmt.Sprintf(pattern, i)))
	}
}

func subset(t *testing.T, name string, seconds float64, seed uint64) *dataset.Dataset {
	t.Helper()
	d, err := dataset.Find(name, dataset.Options{Hours: seconds / 3600, Seed: seed})
	must.OK(t, err)
	return d
}

func TestHoursCorrectForTheBitRate(t *testing.T) {
	files{"clip.wav": "3s", "set/notes": ""}.create(t)
	wav, err := os.ReadFile("clip.wav")
	must.OK(t, err)
	copy(wav[24:], []byte{0x80, 0xbb, 0, 0, 0, 0x77, 1, 0}) // 48 kHz, so it lasts 1 s
	must.OK(t, os.WriteFile("clip.wav", wav, 0o644))
	linked(t, "clip.wav", "set/%d.wav", 600)

	small, large := subset(t, "set", 3, 1), subset(t, "set", 450, 1)
	if n := len(large.Clips); n < 449 || n > 451 || large.LeftOut[0] != (dataset.LeftOut{Reason: "outside the subset of 0.125 h", Clips: 600 - n}) {
		t.Errorf("%d clips of a second for 450 s, and left out %v", n, large.LeftOut)
	}
	// Stored runs depend on the choice.
	if diff := cmp.Diff([]string{"239.wav", "256.wav", "282.wav"}, paths(small)); diff != "" {
		t.Error(diff)
	}
	if slices.ContainsFunc(paths(small), func(p string) bool { return !slices.Contains(paths(large), p) }) {
		t.Error("the larger subset does not contain the smaller")
	}
	if subset(t, "set", 450, 2).Hash() == large.Hash() {
		t.Error("the seed makes no difference")
	}
	if all := subset(t, "set", 3600, 1); len(all.Clips) != 600 || all.LeftOut != nil {
		t.Errorf("more hours than there are give %d clips", len(all.Clips))
	}
}

// These clips are so short that the first listing has no room for enough of them.
func TestHoursByStatedDurations(t *testing.T) {
	rows, durations := []string{voiceHeader}, []string{"clip\tduration[ms]\n"}
	for i := range 2000 {
		rows, durations = append(rows, voice(fmt.Sprint(i, ".mp3"), "Hello", 2, 0)), append(durations, fmt.Sprint(i, ".mp3\t250\n"))
	}
	files{"en/validated.tsv": strings.Join(rows, ""), "en/clip_durations.tsv": strings.Join(durations, ""), "en/clips/empty": ""}.create(t)
	linked(t, "en/clips/empty", "en/clips/%d.mp3", 2000)
	for _, name := range []string{"en", "en/clips", "en/validated.tsv"} {
		if d := subset(t, name, 450, 1); len(d.Clips) != 1800 || d.LeftOut[0].Clips != 200 {
			t.Errorf("%s: %d clips of 0.25 s for 450 s, and left out %v", name, len(d.Clips), d.LeftOut)
		}
	}
}

func TestHoursCutALongRecording(t *testing.T) {
	files{"day.wav": "100s"}.create(t)
	want(t, "day.wav", dataset.Options{Hours: 1.0 / 128}, "Single file: day.wav@0-28.125")
}

func TestList(t *testing.T) {
	files{
		"a.wav b.wav day.wav sound.txt": "9s",
		"manifest.csv":                  "path,text,start,end\na.wav,alexa,,\nb.wav,other,1,2\n",
		"day.txt":                       "1.0\t2.0\talexa\n4.0\t5.0\tother\n",
	}.create(t)
	for name, want := range map[string]string{
		".":            ": a.wav b.wav day.wav",
		"day.wav":      ": day.wav",
		"sound.txt":    ": sound.txt",
		"manifest.csv": "Manifest: a.wav b.wav@1-2",
		"day.txt":      "Audacity labels: day.wav@1-2 day.wav@4-5",
	} {
		d, err := dataset.List(name)
		must.OK(t, err)
		if got := summary(d); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestFaultOfTheMachineEndsAListing(t *testing.T) {
	files{"day.m4a": "\x00\x00\x00\x18ftypM4A ", "day.txt": "1.0\t2.0\talexa\n", "ffmpeg": "#!/bin/sh\nkill -9 $$"}.create(t)
	must.OK(t, os.Chmod("ffmpeg", 0o755))
	dir, err := os.Getwd()
	must.OK(t, err)
	t.Setenv("PATH", dir)
	for _, name := range []string{"day.txt", "day.m4a"} {
		if _, err := dataset.Find(name, background); err == nil || !strings.Contains(err.Error(), "killed") {
			t.Errorf("%s: error %v", name, err)
		}
	}
}
