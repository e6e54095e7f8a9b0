package download

import (
	"strings"
	"testing"
)

func TestTooManyMembers(t *testing.T) {
	u := Unpacker{members: mostMembers}
	if err := u.member("one more", 0, 0, nil); err == nil || !strings.Contains(err.Error(), "over 100000 members") {
		t.Errorf("got %v", err)
	}
}
