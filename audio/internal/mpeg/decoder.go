//go:build cgo

package mpeg

/*
#cgo CFLAGS: -O2
#cgo noescape piwwbench_mpeg_decode
#cgo nocallback piwwbench_mpeg_decode
#include <math.h>
#include <stdint.h>

// The decoder is dr_mp3, which malgo compiles as part of miniaudio but does not wrap. Its state is 6,668 bytes,
// which start with 1,536 floats, two ints and the last header. All zeros is a fresh state.
typedef struct { float history[1536]; int counts[2]; uint8_t header[4], rest[2048]; } mpeg_state;
typedef struct { int fields[16]; } mpeg_info;
int ma_dr_mp3dec_decode_frame(mpeg_state *, const uint8_t *frame, int size, void *pcm, mpeg_info *);

#ifdef MA_DR_MP3_FLOAT_OUTPUT
typedef float mpeg_sample;

// dr_mp3 rounds to 16 bits in another way on each architecture, so ARM builds take floats from it and round as it
// does on x86-64: to even, but for every 16th sample.
static int mpeg_level(float v, int i) {
	v = fminf(fmaxf(v * 32768, -32768), 32767);
	if (i % 16) return (int)rintf(v);
	int n = (int)(v + 0.5f);
	return n - (n < 0);
}
#else
typedef int16_t mpeg_sample;
static int mpeg_level(int16_t v, int i) { return v; }
#endif

static int piwwbench_mpeg_decode(mpeg_state *state, const uint8_t *frame, int size, int channels, int samples, float *out) {
	mpeg_sample pcm[2 * 1152];
	mpeg_info info;
	if (ma_dr_mp3dec_decode_frame(state, frame, size, pcm, &info) != samples) return 0;
	for (int i = 0; i < samples * channels; i++) out[i] = mpeg_level(pcm[i], i / channels);
	return 1;
}
*/
import "C"

import (
	"slices"

	_ "github.com/gen2brain/malgo" // holds the decoder
)

// Available says whether this build can decode.
const Available = true

// A Decoder decodes the frames of one stream in order. The zero value is ready.
type Decoder struct{ state C.mpeg_state }

// Decode appends the samples of a whole frame with header h, interleaved and on the 16-bit scale.
func (d *Decoder) Decode(dst []float32, h Header, frame []byte) ([]float32, error) {
	n := len(dst)
	size := h.Samples * h.Channels
	dst = slices.Grow(dst, size)[:n+size]
	switch {
	case C.piwwbench_mpeg_decode(&d.state, (*C.uint8_t)(&frame[0]), C.int(len(frame)), C.int(h.Channels), C.int(h.Samples), (*C.float)(&dst[n])) != 0:
		return dst, nil
	case d.state.header[0] == 0: // it has started afresh
		return dst[:n], ErrDamaged
	}
	return dst[:n], ErrReservoir
}
