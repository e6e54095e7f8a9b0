package dataset_test

import (
	"strings"
	"testing"

	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/internal/test/must"
)

func wantWarning(t *testing.T, name string, opts dataset.Options, text string) {
	t.Helper()
	d, err := dataset.Find(name, opts)
	must.OK(t, err)
	if !strings.Contains(strings.Join(d.Warnings, "\n"), text) {
		t.Errorf("%s as %s warns %q, want %q", name, opts.Role, d.Warnings, text)
	}
}

func TestUnnamedTableLeavesTheAudioWhole(t *testing.T) {
	for _, c := range []struct {
		name, text string
		opts       dataset.Options
	}{
		{"detections.csv", "file,keyword,time\na.wav,alexa,0.9\n", positives},
		{"log.csv", "file,wake_word,score\na.wav,alexa,0.6\nb.wav,jarvis,0.7\n", background},
		{"run.csv", "file,alexa\na.wav,0.9\nb.wav,0.1\n", positives},
		{"vad.csv", "file,start,end\na.wav,0.2,0.5\nb.wav,0.6,1\n", positives},
		{"events.csv", "file,start,end,label\na.wav,0.5,1,door\n", background},
		{"events.csv", "file,start,end,label\na.wav,0.5,1,door\nb.wav,0.5,1,dog\n", noise},
		{"costs.csv", "item;prix\ncaf\xe9;3\n", positives},
	} {
		t.Run(c.name, func(t *testing.T) {
			files{"a.wav b.wav": "2s", c.name: c.text}.create(t)
			wantClips(t, ".", c.opts, "a.wav b.wav")
			wantWarning(t, ".", c.opts, c.name)
		})
	}
}

func TestUnnamedTableThatMayBeWrongStops(t *testing.T) {
	for _, c := range []struct{ name, text, cause string }{
		{"d/some.csv", "file,keyword\na.wav,alexa\n", "says nothing usable of b.wav"},
		{"d/run.csv", "file,label,score\na.wav,1,0.9\nb.wav,0,0.2\n", "has scores"},
		{"other.csv", "file,label\na.wav,computer\nb.wav,alexa\n", "but not their folder"},
		{"d/words.csv", "a|caf\xe9\n", "not UTF-8"},
		{"d/text", "utt1 alexa\nutt2 hello\n", "no file in its folder has that name"},
	} {
		t.Run(c.name, func(t *testing.T) {
			files{"d/a.wav d/b.wav": "2s", c.name: c.text}.create(t)
			wantStop(t, "d", positives, c.cause)
			wantStop(t, "d", background, c.cause)
		})
	}
}

func TestOtherFormsOfLabels(t *testing.T) {
	for name, fs := range map[string]files{
		"beside":       {"a.txt": "Alexa.\n", "b.txt": "lights on\n"},
		"Kaldi":        {"text": "a alexa\nb lights on\n"},
		"y":            {"data.csv": "path,y\na.wav,1\nb.wav,0\n"},
		"Hugging Face": {"metadata.jsonl": `{"audio": {"path": "a.wav"}, "label": ["alexa"]}` + "\n" + `{"audio": {"path": "b.wav"}, "label": ["other"]}`},
		"wrapped":      {"data.json": `{"data": [{"wav": "a.wav", "labels": "alexa"}, {"wav": "b.wav", "labels": "other"}]}`},
		"keyed":        {"labels.json": "{\n\"a.wav\": \"alexa\",\n\"b.wav\": \"other\"\n}"},
		"keyed rows":   {"labels.json": `{"a.wav": {"is_keyword": 1}, "b.wav": {"is_keyword": 0}}`},
	} {
		t.Run(name, func(t *testing.T) {
			fs["a.wav b.wav"] = "x"
			fs.create(t)
			wantClips(t, ".", positives, "a.wav")
			wantClips(t, ".", background, "b.wav")
		})
	}
}

func TestTextsWithoutTheKeywordAreNotes(t *testing.T) {
	files{"a.wav b.wav": "x", "a.txt b.txt": "in the kitchen\n"}.create(t)
	wantClips(t, ".", positives, "a.wav b.wav")
	wantWarning(t, ".", positives, "a.txt is taken for notes")
}

func TestNamesOfSeveralClassesStop(t *testing.T) {
	for _, names := range []string{
		"ann_alexa_1.wav ann_lights_1.wav", "ann_alexa_1.wav bob_computer_1.wav", "alexa.2k3j.wav noise.9xq1.wav", "positive_1.wav negative_1.wav", "0/1.wav 1/1.wav",
	} {
		t.Run(names, func(t *testing.T) {
			files{names: "x"}.create(t)
			wantStop(t, ".", positives, ": name ")
			wantStop(t, ".", background, ": name ")
		})
	}
}

func TestNamesThatOnlyMentionTheKeyword(t *testing.T) {
	const names = "alexa-background/1.wav alexa-like/1.wav alexa-room-recording/1.wav alexa-tv/1.wav " +
		"false-wakes/alexa_1.wav false-wakes/jarvis_1.wav similar_to_alexa/1.wav"
	files{names: "x"}.create(t)
	wantClips(t, ".", background, names)
	wantClips(t, ".", negatives, names)
}

func TestNumbersThatLookLikeTimes(t *testing.T) {
	files{
		"a.wav":      "2s",
		"end.csv":    "path,start,koniec\na.wav,0.5,1.5\n",
		"length.csv": "path,start,trvani\na.wav,0.5,0.4\n",
		"rows.csv":   "path,od,do\na.wav,0.1,0.5\na.wav,1,1.5\n",
		"row.csv":    "path,od,do\na.wav,0.1,0.5\n",
	}.create(t)
	wantStop(t, "end.csv", positives, "column koniec looks like one")
	wantWarning(t, "length.csv", positives, "If column trvani ends them")
	wantStop(t, "rows.csv", positives, "columns od and do hold times")
	wantWarning(t, "row.csv", positives, "Column od of row.csv does not cut")
}
