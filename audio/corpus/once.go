package corpus

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"

	"github.com/piwwbench/piwwbench/audio/dataset"
)

// A fileKey stands for a path, of which millions would not fit a Pi's memory.
type fileKey [12]byte

func keyOf(path string, from, length int64) fileKey {
	if length > 0 {
		path += fmt.Sprint("\x00", from, " ", length)
	}
	sum := sha256.Sum256([]byte(path))
	return fileKey(sum[:])
}

// A ledger says how one role has met each file on disk, or part of one.
type ledger map[fileKey]struct {
	// listed is for the name that a dataset gives, and used for the file behind it.
	listed, used bool
}

// list notes a name, and reports whether it was noted before.
func (l ledger) list(name fileKey) (again bool) {
	entry := l[name]
	again, entry.listed = entry.listed, true
	l[name] = entry
	return again
}

// use does the same for a file.
func (l ledger) use(file fileKey) (again bool) {
	entry := l[file]
	again, entry.used = entry.used, true
	l[file] = entry
	return again
}

// once leaves out the files that overlapping folders list twice, and positives
// that are in another role, where they would count as false alarms. Several
// links to one file are taken as meant, and counted in repeats.
func (p *Plan) once(role dataset.Role, clips []piece, positives ledger) ([]piece, ledger) {
	kept, own := clips[:0], make(ledger, len(clips))
	var links resolver
	for _, c := range clips {
		if c.set.Root == "" {
			kept = append(kept, c)
			continue
		}
		path := filepath.Join(c.set.Root, c.clip.Path)
		resolved := links.resolve(path)
		from, length := c.clip.Part()
		name := keyOf(path, from, length)
		file := name
		if resolved != path {
			file = keyOf(resolved, from, length)
		}
		if length > 0 {
			// A whole recording that holds positives is no background either.
			own.use(keyOf(resolved, 0, 0))
		}
		switch {
		case positives[file].used:
			p.leaveOut(role, c, "it is one of the positives")
		case own.list(name):
			p.leaveOut(role, c, "it is listed twice")
		default:
			if own.use(file) {
				p.repeats++
			}
			kept = append(kept, c)
		}
	}
	return kept, own
}

func (p *Plan) leaveOut(role dataset.Role, c piece, reason string) {
	p.skipped = append(p.skipped, dataset.Skipped{File: c.file(), Reason: "left out of the " + string(role) + ": " + reason})
}
