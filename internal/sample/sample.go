// Package sample embeds a small synthetic corpus, so that a benchmark can run
// with nothing installed. generate.sh makes its files.
package sample

import (
	"embed"
	"io/fs"
)

//go:generate ./generate.sh

// Keyword is the word in the sample's positives.
const Keyword = "alexa"

//go:embed data
var data embed.FS

// Folder returns one of "positives", "background", "noise", "enroll" and "listener".
func Folder(name string) fs.FS {
	sub, err := fs.Sub(data, "data/"+name)
	if err != nil {
		panic(err) // only for a malformed name
	}
	return sub
}
