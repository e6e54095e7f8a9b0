// A radix-2 FFT, four lanes wide, for convolution. The forward transform leaves the
// spectrum in a scrambled order that the inverse undoes, so nothing is ever sorted.
//
// Every architecture rounds the same operations in the same order, and so gives the same bits.
// ARMv7's NEON drops denormals, which are far too small to move a 16-bit sample.
#ifdef __clang__
#pragma STDC FP_CONTRACT OFF
#endif
#include "fft.h"

typedef float lanes __attribute__((vector_size(16), aligned(4), may_alias));

// For ARMv7, GCC turns operators on vectors into scalar code.
#if defined(__arm__) && defined(__ARM_NEON)
#include <arm_neon.h>
#define ADD(a, b) ((lanes)vaddq_f32((float32x4_t)(a), (float32x4_t)(b)))
#define SUB(a, b) ((lanes)vsubq_f32((float32x4_t)(a), (float32x4_t)(b)))
#define MUL(a, b) ((lanes)vmulq_f32((float32x4_t)(a), (float32x4_t)(b)))
#else
#define ADD(a, b) ((a) + (b))
#define SUB(a, b) ((a) - (b))
#define MUL(a, b) ((a) * (b))
#endif

// The last two stages pair elements within a vector. Transposed, they pair whole vectors.
static inline void transpose(lanes *v) {
	lanes a = __builtin_shufflevector(v[0], v[1], 0, 4, 1, 5), b = __builtin_shufflevector(v[0], v[1], 2, 6, 3, 7);
	lanes c = __builtin_shufflevector(v[2], v[3], 0, 4, 1, 5), d = __builtin_shufflevector(v[2], v[3], 2, 6, 3, 7);
	v[0] = __builtin_shufflevector(a, c, 0, 1, 4, 5);
	v[1] = __builtin_shufflevector(a, c, 2, 3, 6, 7);
	v[2] = __builtin_shufflevector(b, d, 0, 1, 4, 5);
	v[3] = __builtin_shufflevector(b, d, 2, 3, 6, 7);
}

// dft4 transforms four points in each lane. With re and im exchanged it is the inverse.
static inline void dft4(lanes *re, lanes *im) {
	lanes ar = ADD(re[0], re[2]), ai = ADD(im[0], im[2]), br = SUB(re[0], re[2]), bi = SUB(im[0], im[2]);
	lanes cr = ADD(re[1], re[3]), ci = ADD(im[1], im[3]), dr = SUB(re[1], re[3]), di = SUB(im[1], im[3]);
	re[0] = ADD(ar, cr), im[0] = ADD(ai, ci);
	re[1] = ADD(br, di), im[1] = SUB(bi, dr);
	re[2] = SUB(ar, cr), im[2] = SUB(ai, ci);
	re[3] = SUB(br, di), im[3] = ADD(bi, dr);
}

// split is a stage of the forward transform, over 2*half vectors.
static inline void split(lanes *re, lanes *im, int half, const lanes *cos, const lanes *sin) {
	for (int i = 0, j = half; i < half; i++, j++) {
		lanes ar = re[i], ai = im[i], br = re[j], bi = im[j], c = cos[j], s = sin[j];
		lanes dr = SUB(ar, br), di = SUB(ai, bi);
		re[i] = ADD(ar, br), im[i] = ADD(ai, bi);
		re[j] = ADD(MUL(dr, c), MUL(di, s));
		im[j] = SUB(MUL(di, c), MUL(dr, s));
	}
}

// join undoes split, but for a factor of two.
static inline void join(lanes *re, lanes *im, int half, const lanes *cos, const lanes *sin) {
	for (int i = 0, j = half; i < half; i++, j++) {
		lanes ar = re[i], ai = im[i], dr = re[j], di = im[j], c = cos[j], s = sin[j];
		lanes br = SUB(MUL(dr, c), MUL(di, s)), bi = ADD(MUL(di, c), MUL(dr, s));
		re[i] = ADD(ar, br), im[i] = ADD(ai, bi);
		re[j] = SUB(ar, br), im[j] = SUB(ai, bi);
	}
}

// Both directions go depth first, so that most stages run within the cache.
static void forward(lanes *re, lanes *im, int n, const lanes *cos, const lanes *sin) {
	if (n > 4) {
		split(re, im, n / 2, cos, sin);
		forward(re, im, n / 2, cos, sin);
		forward(re + n / 2, im + n / 2, n / 2, cos, sin);
		return;
	}
	split(re, im, 2, cos, sin);
	split(re, im, 1, cos, sin);
	split(re + 2, im + 2, 1, cos, sin);
	transpose(re);
	transpose(im);
	dft4(re, im);
}

static void inverse(lanes *re, lanes *im, int n, const lanes *cos, const lanes *sin) {
	if (n > 4) {
		inverse(re, im, n / 2, cos, sin);
		inverse(re + n / 2, im + n / 2, n / 2, cos, sin);
		join(re, im, n / 2, cos, sin);
		return;
	}
	dft4(im, re);
	transpose(re);
	transpose(im);
	join(re, im, 1, cos, sin);
	join(re + 2, im + 2, 1, cos, sin);
	join(re, im, 2, cos, sin);
}

void piwwbench_spectrum(float *signal, int n, const float *cos, const float *sin) {
	forward((lanes *)signal, (lanes *)(signal + n), n / 4, (const lanes *)cos, (const lanes *)sin);
}

void piwwbench_filter(float *signal, const float *spectrum, int n, const float *cos, const float *sin) {
	lanes *re = (lanes *)signal, *im = (lanes *)(signal + n);
	const lanes *hr = (const lanes *)spectrum, *hi = (const lanes *)(spectrum + n);
	piwwbench_spectrum(signal, n, cos, sin);
	for (int i = 0; i < n / 4; i++) {
		lanes r = re[i], m = im[i];
		re[i] = SUB(MUL(r, hr[i]), MUL(m, hi[i]));
		im[i] = ADD(MUL(r, hi[i]), MUL(m, hr[i]));
	}
	inverse(re, im, n / 4, (const lanes *)cos, (const lanes *)sin);
}
