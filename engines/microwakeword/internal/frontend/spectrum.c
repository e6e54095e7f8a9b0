// Upstream's 16-bit FFT, rounding for rounding. Every stage reads and writes in the same pattern,
// with real and imaginary parts apart, so that the compiler turns each loop into vector instructions.

#include "spectrum.h"

#define INLINE static inline __attribute__((always_inline))

typedef struct {
	int16_t re, im;
} point;

typedef struct {
	int16_t re[POINTS], im[POINTS];
} points;

// This form of rounding is the one that compilers know as a single instruction.
INLINE int16_t round15(int32_t v) { return ((v >> 14) + 1) >> 1; }

INLINE point scale(int16_t re, int16_t im, int16_t by) { return (point){round15(re * by), round15(im * by)}; }
INLINE point turn(point a, int16_t re, int16_t im) { return (point){round15(a.re * re - a.im * im), round15(a.re * im + a.im * re)}; }
INLINE point add(point a, point b) { return (point){a.re + b.re, a.im + b.im}; }
INLINE point sub(point a, point b) { return (point){a.re - b.re, a.im - b.im}; }

// power halves a bin's parts and returns its squared magnitude.
INLINE int32_t power(int32_t re, int32_t im) {
	int16_t x = re >> 1, y = im >> 1;
	return (uint32_t)(x * x) + (uint32_t)(y * y);
}

// Each stage divides by its radix, so that values stay within 16 bits.
INLINE void stage(const transform *restrict t, int n, const points *restrict in, points *restrict out) {
	const int16_t quarter = 8191;
	for (int i = 0; i < QUARTER; i++) {
		point a = scale(in->re[4 * i], in->im[4 * i], quarter);
		point b = turn(scale(in->re[4 * i + 1], in->im[4 * i + 1], quarter), t->turn_re[n][0][i], t->turn_im[n][0][i]);
		point c = turn(scale(in->re[4 * i + 2], in->im[4 * i + 2], quarter), t->turn_re[n][1][i], t->turn_im[n][1][i]);
		point d = turn(scale(in->re[4 * i + 3], in->im[4 * i + 3], quarter), t->turn_re[n][2][i], t->turn_im[n][2][i]);
		point even = add(a, c), even_apart = sub(a, c), odd = add(b, d), odd_apart = sub(b, d);
		point across = {odd_apart.im, -odd_apart.re};
		point results[4] = {add(even, odd), add(even_apart, across), sub(even, odd), sub(even_apart, across)};
		for (int q = 0; q < 4; q++) {
			out->re[q * QUARTER + i] = results[q].re;
			out->im[q * QUARTER + i] = results[q].im;
		}
	}
}

// untangle takes apart the transforms of the even and the odd samples, and joins them.
INLINE void untangle(const transform *restrict t, const points *restrict z, int32_t *restrict energy) {
	const int16_t half = 16383;
	int32_t upper[POINTS / 2];
	for (int k = 0; k < POINTS / 2; k++) {
		point p = scale(z->re[k + 1], z->im[k + 1], half), q = scale(z->re[POINTS - 1 - k], -z->im[POINTS - 1 - k], half);
		point even = add(p, q), odd = turn(sub(p, q), t->untangle_re[k], t->untangle_im[k]);
		energy[k + 1] = power(even.re + odd.re, even.im + odd.im);
		upper[k] = power(even.re - odd.re, odd.im - even.im);
	}
	for (int k = 0; k < POINTS / 2; k++) energy[POINTS - 1 - k] = upper[k];
}

INLINE int spectrum(const transform *restrict t, const int16_t *restrict samples, int32_t *restrict energy) {
	int16_t frame[2 * POINTS], peak = 0;
	for (int i = 0; i < WINDOW; i++) {
		int16_t v = samples[i] * t->hann[i] >> 12, negated = -v;
		frame[i] = v;
		v = v > negated ? v : negated;
		peak = peak > v ? peak : v;
	}
	for (int i = WINDOW; i < 2 * POINTS; i++) frame[i] = 0;

	// Quiet frames are scaled up for the FFT, and the caller scales its results back.
	int shift = peak ? __builtin_clz(peak) - 17 : 15;
	for (int i = 0; i < WINDOW; i++) frame[i] = (uint16_t)frame[i] << shift;

	points z[2];
	for (int i = 0; i < POINTS; i++) {
		const int16_t *from = frame + 2 * t->order[i];
		z[0].re[i] = from[0];
		z[0].im[i] = from[1];
	}
	for (int n = 0; n < STAGES; n += 2) {
		stage(t, n, &z[0], &z[1]);
		stage(t, n + 1, &z[1], &z[0]);
	}
	untangle(t, &z[0], energy);
	return shift;
}

#if defined(__x86_64__)
__attribute__((target("avx2")))
#elif defined(__arm__)
__attribute__((target("fpu=neon")))
#endif
static int vector_spectrum(const transform *t, const int16_t *samples, int32_t *energy) {
	return spectrum(t, samples, energy);
}

int piwwbench_energies(const transform *t, const int16_t *samples, int32_t *energy, int vectors) {
	return vectors ? vector_spectrum(t, samples, energy) : spectrum(t, samples, energy);
}
