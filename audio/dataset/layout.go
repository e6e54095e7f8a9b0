package dataset

import "io/fs"

// layouts are asked in this order, and the first that takes a folder or a file
// has it. To add one, write a type that embeds [base], and put it here.
var layouts = []func(base) layout{
	newManifests, // what the user wrote overrules what names suggest
	newCommonVoice,
	newNamedTable,
	newAudacity,
	newVideos,
	newSpeechCommands,
	newMSWC,
	newMUSAN,
	newDEMAND,
	newSideTables,
	newLibriSpeech,
	newPlainFolders, // takes whatever is left
}

// A layout is a way to arrange audio on disk, such as a public corpus has. Each
// listing has its own value, which may remember things from one file to the next.
//
// A layout that recognises audio says so with [finder.recognise]. It then gives
// each clip to [finder.use], or counts it with [finder.leave].
type layout interface {
	// takeAll reports whether the layout has listed the whole of what the user
	// named, such as a table, so that there is nothing to walk.
	takeAll() bool
	// takeFolder sees a folder before its files, and returns the entries that are
	// still to be visited. If it has taken the folder, no later layout sees it.
	takeFolder(dir string, entries []fs.DirEntry) (rest []fs.DirEntry, taken bool)
	// takeFile reports whether the layout has decided on a file.
	takeFile(Clip) bool
	// finish uses the clips that were held back until every file had been seen.
	finish()
	// addLengths fills in the lengths that the layout knows, before a subset is chosen.
	addLengths([]candidate)
	// addSpeakers fills in the speakers that were too costly to look up for every file.
	addSpeakers(kept []Clip)
}

// base is a layout that takes nothing, so that others need only the methods that they use.
type base struct{ *finder }

func (base) takeAll() bool          { return false }
func (base) takeFile(Clip) bool     { return false }
func (base) finish()                {}
func (base) addLengths([]candidate) {}
func (base) addSpeakers([]Clip)     {}

func (base) takeFolder(_ string, entries []fs.DirEntry) ([]fs.DirEntry, bool) {
	return entries, false
}
