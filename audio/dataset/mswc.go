package dataset

import (
	"path"
	"regexp"
)

// mswcName is that of the Common Voice clip that a word was cut from. The folder is the word.
var mswcName = regexp.MustCompile(`^common_voice_[A-Za-z-]+_\d+(?:__\d+)?\.(?:opus|wav)$`)

// mswc lists the Multilingual Spoken Words Corpus, whose files are LANGUAGE/clips/WORD/NAME.
func (f *finder) mswc(c Clip) bool {
	if !mswcName.MatchString(path.Base(c.Path)) || f.folderName(path.Dir(c.Path)+"/../"+path.Base(c.Path)) != "clips" {
		return false
	}
	f.layouts["MSWC"] = true
	f.useWord(c, f.folderName(c.Path))
	return true
}

// isMSWCTable reports whether a table lists the corpus's splits, which add nothing to its folders.
func (f *finder) isMSWCTable(name string) bool {
	return f.isDir(path.Join(path.Dir(name), "clips")) && f.hasColumns(name, "word", "valid", "speaker", "gender")
}
