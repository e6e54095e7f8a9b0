package dataset_test

import (
	"strings"
	"testing"
)

func TestFoldersOfSeveralWords(t *testing.T) {
	for name, c := range map[string]struct{ keyword, others string }{
		"Precise":      {"test/wake-word/1.wav wake-word/1.wav", "not-wake-word/1.wav test/not-wake-word/1.wav"},
		"openWakeWord": {"m/positive_test/1.wav m/positive_train/1.wav", "m/negative_test/1.wav m/negative_train/1.wav"},
		"polarity":     {"alexa/positive/ann/1.wav", "alexa/background/1.wav alexa/negative/1.wav"},
		"words":        {"alexa-more/1.wav alexa/1.wav", "jarvis/1.wav lights/1.wav smart_mirror/1.wav"},
		"by speaker":   {"ann/alexa/1.wav bob/Alexa/1.wav", "ann/jarvis/1.wav bob/not_alexa/1.wav"},
		"project":      {"alexa/1.wav", "noise/1.wav speech/1-2-0000.flac"},
		"MSWC":         {"en/clips/alexa/common_voice_en_1.opus", "en/clips/keyword/common_voice_en_2.opus en/clips/there/common_voice_en_3__2.opus"},
		"Speech Commands' test set": {
			"_unknown_/alexa_0d_nohash_0.wav.wav alexa/0a_nohash_0.wav", "_silence_/1.wav _unknown_/bed_0c_nohash_0.wav.wav yes/0b_nohash_0.wav",
		},
	} {
		t.Run(name, func(t *testing.T) {
			files{c.keyword + " " + c.others: "x"}.create(t)
			wantClips(t, ".", positives, c.keyword)
			wantClips(t, ".", background, c.others)
			wantClips(t, ".", negatives, c.others)
		})
	}
}

func TestFoldersThatAreNotWords(t *testing.T) {
	for _, folders := range []string{
		"ann bob marvin sheila", "bedroom kitchen", "1m 3m far", "2026-01-02 2026-01-03", "left right", "computer phone", "music noise silence",
		"neg_5db pos_5db", "pos1 pos2", "alexa far", "alexa_ann carol", "hi_gain hi_snr", "false_negatives hits", "ann unknown",
	} {
		t.Run(folders, func(t *testing.T) {
			names := strings.Join(strings.Fields(folders), "/1.wav ") + "/1.wav"
			files{names: "x"}.create(t)
			wantClips(t, ".", positives, names)
		})
	}
}

func TestUnclearFoldersStop(t *testing.T) {
	files{
		"a/jarvis/1.wav a/hey-mycroft/1.wav b/alexa/1.wav b/lights/1.wav c/alexa_1.wav c/jarvis_1.wav": "x",
		"d/words/alexa/1.wav d/words/jarvis/1.wav d/commands/1.wav":                                    "x",
	}.create(t)
	wantStop(t, "a", positives, "a holds several words, such as hey-mycroft and jarvis")
	wantStop(t, "b", positives, "b/alexa holds the keyword, so b/lights beside it may hold another word")
	wantStop(t, "c", positives, "c holds several words, such as alexa_1.wav and jarvis_1.wav")
	wantStop(t, "d", positives, "d/commands beside it")
	wantClips(t, "b/lights", positives, "1.wav")
}

func TestManifestOfPathsAloneLeavesItToTheFolders(t *testing.T) {
	files{"positive/1.wav negative/1.wav": "x", "manifest.csv": "path\npositive/1.wav\nnegative/1.wav\n"}.create(t)
	wantClips(t, ".", positives, "positive/1.wav")
	wantClips(t, ".", background, "negative/1.wav")
}

func TestBackgroundCorporaAreNotPositives(t *testing.T) {
	files{"1-2-0000.flac noise-free-sound-0001.wav DKITCHEN/ch01.wav take.wav": "x"}.create(t)
	wantClips(t, ".", positives, "take.wav")
}
