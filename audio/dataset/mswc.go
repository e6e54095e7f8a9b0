package dataset

import (
	"io/fs"
	"path"
	"regexp"

	"github.com/piwwbench/piwwbench/audio/dataset/table"
)

// mswcName is that of the Common Voice clip that a word was cut from. The folder is the word.
var mswcName = regexp.MustCompile(`^common_voice_[A-Za-z-]+_\d+(?:__\d+)?\.(?:opus|wav)$`)

// mswc is the Multilingual Spoken Words Corpus, whose files are LANGUAGE/clips/WORD/NAME.
type mswc struct {
	wordCorpus
	// languages has the folders that hold clips/ and the tables of its splits.
	languages map[string]bool
}

func (l *mswc) takeFile(c Clip) bool {
	if !mswcName.MatchString(path.Base(c.Path)) || l.folderAbove(c.Path) != "clips" {
		return false
	}
	l.recognise("MSWC")
	l.languages[path.Join(c.Path, "../../..")] = true
	l.useWord(c, l.folderName(c.Path))
	return true
}

// addSpeakers reads the tables of the splits until every clip has been found, since they have millions of rows.
func (l *mswc) addSpeakers(kept []Clip) {
	for language := range l.languages {
		// The tables name Opus files also in the release of WAV files.
		unknown := map[string]*Clip{}
		for i, c := range kept {
			if path.Join(c.Path, "../../..") == language {
				unknown[path.Join(l.folderName(c.Path), stem(c.Path))] = &kept[i]
			}
		}
		entries, _ := fs.ReadDir(l.d.FS, language) // a folder that cannot be listed shows no table
		for _, e := range entries {
			name := path.Join(language, e.Name())
			if len(unknown) == 0 || !hasExtension(name, tableExtensions) || !l.isMSWCTable(name) {
				continue
			}
			_ = l.rows(name, func(r *table.Reader) bool { // past a fault the speakers stay unknown
				file := withoutAudioExtension(rowFile(r))
				if c := unknown[file]; c != nil {
					*c = c.spokenBy(rowSpeaker(r))
					delete(unknown, file)
				}
				return len(unknown) > 0
			})
		}
	}
}

// isMSWCTable reports whether a table lists the corpus's splits, which add only speakers to what its folders say.
func (f *finder) isMSWCTable(name string) bool {
	return f.isDir(path.Join(path.Dir(name), "clips")) && f.hasColumns(name, "word", "valid", "speaker", "gender")
}
