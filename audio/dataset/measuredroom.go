package dataset

import (
	"path"
	"regexp"
)

// ResponseName is the format of the numbered name that "data room" gives an impulse response.
const ResponseName = "impulse-response-%02d.wav"

var responseName = regexp.MustCompile(`^impulse-response-\d+\.wav$`)

// measuredRoom keeps the responses of "data room" from being played as sound, since its noise lies beside them.
type measuredRoom struct{ base }

func (l *measuredRoom) takeFile(c Clip) bool {
	if !responseName.MatchString(path.Base(c.Path)) {
		return false
	}
	l.recognise("measured room")
	l.leave("an impulse response, which is for --rooms", 1)
	return true
}
