package mpeg

/*
#cgo CFLAGS: -O2
#cgo noescape piwwbench_mpeg_decode
#cgo nocallback piwwbench_mpeg_decode
#include <math.h>
#include <stdint.h>

// The decoder is dr_mp3, which malgo compiles as part of miniaudio but does not wrap. cgo cannot include
// another module's header, so its types are opaque room here, and CheckBuild makes sure that the room suffices.
typedef struct { uint64_t room[1024]; } mpeg_state; // all zeros is a fresh state
typedef struct { uint64_t room[8]; } mpeg_info;
const char *ma_version_string(void);
void ma_dr_mp3dec_init(mpeg_state *);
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
	"fmt"
	"slices"

	_ "github.com/gen2brain/malgo" // holds the decoder
)

// knownVersion is the miniaudio that the declarations above were compared with. Its state takes 6,668 bytes.
const knownVersion = "0.11.23"

// CheckBuild must pass before a [Decoder] is used. It fails in a program whose go.mod has
// brought in another miniaudio, which might write past the state or give other samples.
func CheckBuild() error { return checkVersion(C.GoString(C.ma_version_string())) }

func checkVersion(version string) error {
	if version != knownVersion {
		return fmt.Errorf("decoding MP3 needs miniaudio %s, and this program has %s: build it with the version of malgo that piwwbench's go.mod names", knownVersion, version)
	}
	return nil
}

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
	case d.isReset():
		return dst[:n], errDamaged
	}
	return dst[:n], ErrReservoir
}

// isReset reports whether the decoder has started afresh, in which case resetting it changes nothing.
func (d *Decoder) isReset() bool {
	reset := d.state
	C.ma_dr_mp3dec_init(&reset)
	return reset == d.state
}
