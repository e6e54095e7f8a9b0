package wyoming

import (
	"fmt"
	"io"
	"net"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/piwwbench/piwwbench/audio/pcm"
)

// A service imitates wyoming-openwakeword, and takes a loud chunk for the word.
//
// Version 1 answers late, from another thread, with the latest chunk's timestamp, and is deaf or gone after audio-stop.
// Version 2 answers in order, with its own count, and then rests by the wall clock.
type service struct {
	version    string
	refractory time.Duration
	// fault is "hang", "die", "untimed" or text to send, at the first loud chunk.
	fault string
	// chunkTime is how long each chunk takes.
	chunkTime time.Duration

	streams, mostStreams atomic.Int32
}

func (s *service) start(t *testing.T, network string) (uri string) {
	t.Helper()
	address := "127.0.0.1:0"
	if network == "unix" {
		address = filepath.Join(t.TempDir(), "s")
	}
	l, err := net.Listen(network, address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = l.Close() })
	go func() {
		for conn, err := l.Accept(); err == nil; conn, err = l.Accept() {
			go s.serve(conn)
		}
	}()
	return network + "://" + l.Addr().String()
}

func (s *service) serve(conn net.Conn) {
	defer conn.Close()
	old, name := strings.HasPrefix(s.version, "1."), "alexa"
	if old {
		name = "alexa_v0.1"
	}
	var latest atomic.Int64
	var heard int64
	var asked bool
	var fired time.Time
	detect := func(name string, timestamp any) {
		_ = writeEvent(conn, "detection", map[string]any{"name": name, "timestamp": timestamp}, nil)
	}
	for r := newReader(conn); ; {
		var data struct {
			Names     []string
			Timestamp int64
		}
		e, err := readEvent(r)
		if err != nil || e.decode(&data) != nil {
			return
		}
		switch e.kind {
		case "describe":
			fmt.Fprintf(conn, `{"type": "info", "data": {"wake": [{"name": "openwakeword", "version": %q, "models": [{"name": %q, "phrase": null}, {"name": "okay_nabu", "version": 2}]}]}}`+"\r\n", s.version, name)
		case "detect":
			asked = slices.Contains(data.Names, name)
		case "audio-start":
			s.mostStreams.Store(max(s.mostStreams.Load(), s.streams.Add(1)))
		case "audio-stop":
			s.streams.Add(-1)
			if s.version == "1.8.2" {
				_, _ = io.Copy(io.Discard, r)
			}
			if old {
				return
			}
		case "audio-chunk":
			time.Sleep(s.chunkTime)
			latest.Store(data.Timestamp)
			switch loud := slices.Max(pcm.Samples(slices.Clone(e.payload))) > 8000; {
			case !loud || !asked:
				detect("okay_nabu", heard)
			case s.fault == "hang":
				_, _ = io.Copy(io.Discard, r)
			case s.fault == "die":
				return
			case s.fault == "untimed":
				detect(name, nil)
			case s.fault != "":
				fmt.Fprint(conn, s.fault)
			case old:
				at := latest.Load()
				time.AfterFunc(100*time.Millisecond, func() { detect(name, at) })
			case time.Since(fired) >= s.refractory:
				fired = time.Now()
				detect(name, heard)
			}
			heard += int64(len(e.payload) / 32)
		}
	}
}
