package native

import (
	"os"
	"os/exec"
	"strings"
)

// InstallAdvice is the end of an error message. It gives a command that this user can paste,
// or else says who can: root often has no sudo, and an ordinary user may have none.
func InstallAdvice(packages ...string) string {
	_, err := exec.LookPath("sudo")
	return advice(os.Geteuid() == 0, err == nil, packages)
}

func advice(root, hasSudo bool, packages []string) string {
	command := "apt-get install " + strings.Join(packages, " ")
	switch {
	case root:
		return "run: " + command
	case hasSudo:
		return "run: sudo " + command
	}
	return "as root, run: " + command
}
