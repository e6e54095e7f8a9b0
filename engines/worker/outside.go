package worker

import (
	"errors"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/internal/proc"
)

// A Footprint is the memory of a plug-in's or a service's processes together, in bytes.
type Footprint struct {
	// Resident is as of the latest audio. The peaks are over the session, and PeakPrivate leaves out what files back.
	Resident, PeakResident, PeakPrivate int64
}

// adoptOrphans keeps whatever this worker starts among its descendants, to be
// measured with them. The function that it returns ends them all.
func adoptOrphans() (end func()) {
	_ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
	return func() {
		if _, err := unix.Wait4(-1, nil, unix.WNOHANG, nil); !errors.Is(err, unix.ECHILD) {
			proc.Of(os.Getpid()).Kill()
		}
	}
}

// outside measures an engine whose work is done in other processes. They may
// work between the engine's calls too, so all their time counts.
type outside struct {
	family *proc.Family
	// fresh processes started with the session, so the kernel's record of their peak is the session's.
	fresh     bool
	cpu       time.Duration
	footprint Footprint
}

// watchOutside returns nil when there are no such processes to measure.
func watchOutside(measured engines.Measured, engine engines.Engine) *outside {
	var o outside
	switch remote, _ := engine.(engines.Remote); {
	case measured == engines.MeasuredPlugin:
		o = outside{family: proc.Of(os.Getpid()), fresh: true}
	case measured == engines.MeasuredService && remote != nil:
		o = outside{family: proc.Of(remote.PIDs()...)}
	default:
		return nil
	}
	o.cpu = o.family.Usage().CPU
	return &o
}

// sample gives out the cost since the last sample.
func (o *outside) sample(out *processed) error {
	u, f := o.family.Usage(), &o.footprint
	if u.Processes == 0 && !o.fresh {
		return errors.New("the process that was given as the service's has ended")
	}
	f.Resident, f.PeakResident, f.PeakPrivate = u.Resident, max(f.PeakResident, u.Resident), max(f.PeakPrivate, u.Private)
	if o.fresh {
		f.PeakResident = max(f.PeakResident, u.Peak)
	}
	out.CPU, out.Footprint, o.cpu = u.CPU-o.cpu, *f, u.CPU
	return nil
}
