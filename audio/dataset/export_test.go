package dataset

import "io/fs"

var SmallListingBytes, AvailableBytes = &smallListingBytes, &availableBytes

// FindThrough is Find on a folder, with its files seen through wrap. The options need a Role and Votes.
func FindThrough(dir string, opts Options, wrap func(fs.FS) fs.FS) (*Dataset, error) {
	return search{opts: opts, place: Dataset{Name: dir, Root: dir, FS: wrap(dirFS(dir))}}.run()
}
