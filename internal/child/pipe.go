package child

import (
	"errors"
	"io"
	"os"
	"syscall"
	"time"
	"unsafe"
)

// A pipe reads and writes the parent's end of an os.Pipe, which never blocks,
// without telling the scheduler. An ordinary system call in an idle program
// wakes the runtime's monitor thread, which then polls every 20 µs: at a
// microphone's pace that costs more than the exchange itself. Deadlines and
// Close work as they do on the file.
type pipe struct {
	file *os.File
	conn syscall.RawConn
}

func newPipe(f *os.File) pipe {
	conn, _ := f.SyscallConn() // fails only for a nil file
	return pipe{f, conn}
}

func (p pipe) Read(b []byte) (int, error) {
	n, err := transfer(p.conn.Read, syscall.SYS_READ, b)
	if n == 0 && err == nil && len(b) > 0 {
		return 0, io.EOF
	}
	return n, err
}

func (p pipe) Write(b []byte) (done int, err error) {
	for n := 0; done < len(b) && err == nil; done += n {
		n, err = transfer(p.conn.Write, syscall.SYS_WRITE, b[done:])
	}
	return done, err
}

func transfer(whenReady func(func(fd uintptr) bool) error, call uintptr, b []byte) (int, error) {
	var n uintptr
	var errno syscall.Errno
	err := whenReady(func(fd uintptr) bool {
		for errno = syscall.EINTR; errno == syscall.EINTR; {
			n, _, errno = syscall.RawSyscall(call, fd, uintptr(unsafe.Pointer(unsafe.SliceData(b))), uintptr(len(b)))
		}
		return errno != syscall.EAGAIN
	})
	if err != nil {
		return 0, err
	}
	if errno != 0 {
		return 0, errno
	}
	return int(n), nil
}

// patient reads once more after a deadline has passed, because the deadline
// also passes while the parent is suspended with the answer waiting.
type patient struct{ pipe }

func (f patient) Read(p []byte) (int, error) {
	n, err := f.pipe.Read(p)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		_ = f.file.SetReadDeadline(time.Now().Add(100 * time.Millisecond))
		return f.pipe.Read(p)
	}
	return n, err
}
