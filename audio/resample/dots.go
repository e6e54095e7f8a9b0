package resample

/*
// In ISO mode GCC does not fuse a multiply with an add. Clang needs the pragma.
#cgo CFLAGS: -O2 -std=c11
#cgo noescape piwwbench_dots
#cgo nocallback piwwbench_dots
#ifdef __clang__
#pragma STDC FP_CONTRACT OFF
#endif
#include <stdint.h>

// The lanes are dot's four partial sums. On ARMv7 they stay scalar, as they must: its NEON drops denormals.
typedef float lanes __attribute__((vector_size(16), aligned(4), may_alias));

// GCC 14 for arm64 crashes on a function that takes this type by value.
static inline float total(const lanes *s) { return ((*s)[0] + (*s)[1]) + ((*s)[2] + (*s)[3]); }

// Four products run side by side, since each sum must wait for its last addition.
static void piwwbench_dots(float *out, int count, const float *in, const float *table, const int32_t *at, int taps) {
	for (; count >= 4; count -= 4, out += 4, at += 8) {
		const lanes *a0 = (const lanes *)(in + at[0]), *b0 = (const lanes *)(table + at[1]);
		const lanes *a1 = (const lanes *)(in + at[2]), *b1 = (const lanes *)(table + at[3]);
		const lanes *a2 = (const lanes *)(in + at[4]), *b2 = (const lanes *)(table + at[5]);
		const lanes *a3 = (const lanes *)(in + at[6]), *b3 = (const lanes *)(table + at[7]);
		lanes s0 = {0}, s1 = {0}, s2 = {0}, s3 = {0};
		for (int i = 0; i < taps / 4; i++) {
			s0 += a0[i] * b0[i];
			s1 += a1[i] * b1[i];
			s2 += a2[i] * b2[i];
			s3 += a3[i] * b3[i];
		}
		out[0] = total(&s0), out[1] = total(&s1), out[2] = total(&s2), out[3] = total(&s3);
	}
}
*/
import "C"

// dots gives exactly what plainDots gives, with vector instructions.
func (r *Resampler) dots(out []float32, products []product) {
	n := len(products) &^ 3
	if n > 0 {
		C.piwwbench_dots((*C.float)(&out[0]), C.int(n), (*C.float)(&r.buf[0]), (*C.float)(&r.table[0]),
			(*C.int32_t)(&products[0].window), C.int(r.taps))
	}
	r.plainDots(out[n:], products[n:])
}
