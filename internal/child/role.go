package child

import (
	"encoding/gob"
	"fmt"
	"os"
	"sync/atomic"
	"syscall"
)

// Parent is the child's side of the connection.
type Parent struct {
	*gob.Encoder
	*gob.Decoder
}

var roles = map[string]func(*Parent) error{}

// mainCalled shows that a copy of this program would play its role.
var mainCalled atomic.Bool

// Register says what a child does in a role. Call it from init.
func Register(role string, play func(*Parent) error) { roles[role] = play }

// Main plays the role that this process was started in, and exits. In a
// process that is no child it returns at once.
func Main() {
	mainCalled.Store(true)
	play := roles[os.Getenv(roleVariable)]
	if play == nil {
		return
	}
	_ = os.Unsetenv(roleVariable)
	syscall.CloseOnExec(3)
	syscall.CloseOnExec(4)
	if err := play(&Parent{gob.NewEncoder(os.NewFile(4, "replies")), gob.NewDecoder(os.NewFile(3, "requests"))}); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}
