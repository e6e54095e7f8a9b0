package mpeg

import (
	"strings"
	"testing"
)

func TestOnlyTheKnownMiniaudioIsCalled(t *testing.T) {
	if err := CheckBuild(); err != nil {
		t.Errorf("compare the declarations in decoder.go with malgo's miniaudio.h, then change knownVersion: %v", err)
	}
	if err := checkVersion("0.12.0"); err == nil || !strings.Contains(err.Error(), "0.12.0") {
		t.Errorf("another version gives %v", err)
	}
}
