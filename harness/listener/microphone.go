package listener

import (
	"io"

	"github.com/piwwbench/piwwbench/audio"
)

// SourceMicrophone reads a source in chunks. The last may be short.
type SourceMicrophone struct {
	Source audio.Source
	Length int
	// OnRead, if not nil, gets the end of each chunk, in samples, before the listener gets the chunk.
	OnRead func(end int64)

	position int64
}

// ChunkLength implements [Microphone].
func (m *SourceMicrophone) ChunkLength() int { return m.Length }

// ReadChunk implements [Microphone].
func (m *SourceMicrophone) ReadChunk() ([]int16, error) {
	chunk, err := audio.Append(nil, m.Source, m.Length)
	if err == nil && len(chunk) == 0 {
		err = io.EOF
	}
	m.position += int64(len(chunk))
	if err == nil && m.OnRead != nil {
		m.OnRead(m.position)
	}
	return chunk, err
}
