package wyoming

import (
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/internal/proc"
)

// processes returns the service's, or none when no option gives them.
func processes(options map[string]string) ([]int, error) {
	text, file, unit := options["pid"], options["pidfile"], options["unit"]
	if text != "" && file+unit != "" || file != "" && unit != "" {
		return nil, fmt.Errorf("%w: give only one of pid=, pidfile= and unit=", engines.ErrOption)
	}
	switch {
	case unit != "":
		pids := proc.System.Find(func(pid int) bool { return proc.System.InUnit(pid, unit) })
		if len(pids) == 0 {
			return nil, fmt.Errorf("unit=%s has no process", unit)
		}
		return pids, nil
	case file != "":
		if stat, err := os.Stat(file); err == nil && (!stat.Mode().IsRegular() || stat.Size() > 4096) {
			return nil, fmt.Errorf("%w: pidfile=%s is not a small, regular file", engines.ErrOption, file)
		}
		content, err := os.ReadFile(file)
		if err != nil {
			return nil, fmt.Errorf("pidfile: %w", err)
		}
		text = strings.TrimSpace(strings.TrimPrefix(string(content), "\ufeff"))
	case text == "":
		return nil, nil
	}
	pid, err := strconv.ParseInt(text, 10, 32)
	if err != nil || pid < 1 {
		return nil, fmt.Errorf("%w: %.40q is not a process ID", engines.ErrOption, text)
	}
	if proc.Of(int(pid)).Usage().Processes == 0 {
		return nil, fmt.Errorf("there is no process %d that this user can see", pid)
	}
	return []int{int(pid)}, nil
}
