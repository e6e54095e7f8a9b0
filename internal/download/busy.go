package download

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"
)

// longestWait is the most that a server may ask for. Beyond it, the user had better come back later.
const longestWait = 15 * time.Minute

// A busy error is a refusal that the server expects to last for a time.
type busy struct {
	error
	wait time.Duration
}

// refusal is the error for a status that may pass.
func refusal(response *http.Response) error {
	status := statusOf(response.StatusCode)
	wait := retryAfter(response.Header)
	if wait > longestWait {
		return final{fmt.Errorf("%s, and the server asks for a wait of %v", status, wait)}
	}
	return busy{errors.New(status), wait}
}

// retryAfter is how long the server asks to be left alone. It is not positive if the server does not say.
func retryAfter(h http.Header) time.Duration {
	value := h.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil || errors.Is(err, strconv.ErrRange) {
		return time.Duration(seconds) * time.Second
	}
	until, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	// The server's own clock comes first, since a Pi's may be wrong.
	if now, err := http.ParseTime(h.Get("Date")); err == nil {
		return until.Sub(now)
	}
	return time.Until(until).Round(time.Second)
}
