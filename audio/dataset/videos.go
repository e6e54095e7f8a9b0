package dataset

var videoExtensions = []string{".mp4", ".mov", ".mkv"}

// videos holds back the files that some phones use for sound alone. Beside
// other audio they are more likely what that was extracted from.
type videos struct {
	base
	clips []Clip
}

func (v *videos) takeFile(c Clip) bool {
	if v.given != "" || isAudio(c.Path) {
		return false
	}
	v.clips = append(v.clips, c)
	return true
}

func (v *videos) finish() {
	if len(v.recognised) > 0 {
		v.leave("video files beside other audio", len(v.clips))
		return
	}
	for _, c := range v.clips {
		v.plain.takeFile(c)
	}
}
