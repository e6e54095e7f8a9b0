// One source for AVX2, arm64 NEON and ARMv7 NEON. Each architecture gives a
// vector type, and as many vectors to a panel as keep a tile of four positions
// in its registers. A narrow panel has two vectors, and room for more positions. Intrinsics are used because GCC turns generic vectors into
// scalar code on ARMv7, whose NEON flushes denormals.

#include "kernel.h"

#if defined(__x86_64__)

#include <immintrin.h>
#define TARGET __attribute__((target("avx2,fma")))
#define LANES 8
#define VECTORS 3
#define NARROW_TILE 6
typedef __m256 vector;
#define load _mm256_loadu_ps
#define store _mm256_storeu_ps
#define splat _mm256_set1_ps
#define multiply _mm256_mul_ps
#define larger _mm256_max_ps
// take loads and advances. A quad is four inputs, of which accumulate uses one; here a broadcast from memory is free.
#define take(p) load((p += LANES) - LANES)
typedef const float *quad;
#define take_quad(p) ((p += 4) - 4)
#define accumulate(sum, w, q, lane) sum = _mm256_fmadd_ps(w, _mm256_broadcast_ss(q + lane), sum)

#elif defined(__aarch64__) || defined(__arm__)

#if defined(__arm__)
#pragma GCC target("fpu=neon")
#endif
#include <arm_neon.h>
#define TARGET
#define LANES 4
typedef float32x4_t vector, quad;
#define load vld1q_f32
#define take_quad take
#define store vst1q_f32
#define splat vdupq_n_f32
#define multiply vmulq_f32
#define larger vmaxq_f32
#if defined(__aarch64__)
#define VECTORS 3
#define NARROW_TILE 6
#define take(p) load((p += LANES) - LANES)
#define accumulate(sum, w, q, lane) sum = vfmaq_laneq_f32(sum, w, q, lane)
#else
#define VECTORS 2
#define NARROW_TILE 4
// Given intrinsics, GCC spends a quarter of the inner loop on addresses and moves.
#define take(p) ({ vector v_; __asm__("vld1.32 {%q0}, [%1]!" : "=w"(v_), "+r"(p)); v_; })
#define LANE_0 "%e2[0]"
#define LANE_1 "%e2[1]"
#define LANE_2 "%f2[0]"
#define LANE_3 "%f2[1]"
#define accumulate(sum, w, q, lane) __asm__("vmla.f32 %q0, %q1, " LANE_##lane : "+w"(sum) : "w"(w), "t"(q))
#endif

#endif

#ifdef LANES

#define TILE 4
#define UNROLLED _Pragma("GCC unroll 8")
#define INLINE TARGET static inline __attribute__((always_inline))

const int piwwbench_panel = LANES * VECTORS, piwwbench_narrow_panel = LANES * 2;

#define STEP(lane)                                                   \
	UNROLLED for (int v = 0; v < vectors; v++) weights[v] = take(w); \
	UNROLLED for (int p = 0; p < positions; p++)                     \
		UNROLLED for (int v = 0; v < vectors; v++) accumulate(sums[p][v], weights[v], inputs[p], lane);

// tile computes one panel of channels at a number of positions. Both sizes are constants where it is inlined.
INLINE void tile(const int vectors, const int positions, const convolution *c, const float *const *x, const float *w, const float *bias, float *const *y) {
	vector sums[NARROW_TILE][VECTORS];
	UNROLLED for (int p = 0; p < positions; p++)
		UNROLLED for (int v = 0; v < vectors; v++) sums[p][v] = load(bias + v * LANES);

	for (int tap = 0; tap < c->taps; tap++) {
		const float *from[NARROW_TILE];
		UNROLLED for (int p = 0; p < positions; p++) from[p] = x[p] + tap * c->in.row;
		for (const float *end = w + c->run * vectors * LANES; w < end;) {
			vector weights[VECTORS];
			quad inputs[NARROW_TILE];
			UNROLLED for (int p = 0; p < positions; p++) inputs[p] = take_quad(from[p]);
			STEP(0) STEP(1) STEP(2) STEP(3)
		}
	}

	vector slope = splat(c->slope), floor = splat(c->floor);
	UNROLLED for (int p = 0; p < positions; p++)
		UNROLLED for (int v = 0; v < vectors; v++)
			store(y[p] + v * LANES, larger(floor, larger(sums[p][v], multiply(sums[p][v], slope))));
}

INLINE void convolve(const int vectors, const int positions, convolution c, const float *x, const float *weights, const float *bias, float *y) {
	// Panels are outermost, so that a panel's weights stay in the first cache.
	for (int channel = 0; channel < c.out.channels; channel += vectors * LANES) {
		const float *w = weights + channel * c.taps * c.run, *from[NARROW_TILE];
		float *to[NARROW_TILE];
		int n = 0;
		for (int row = 0; row < c.rows; row++) {
			for (int column = 0; column < c.width; column++) {
				from[n] = x + row * c.in.row + column * c.in.channels;
				to[n] = y + row * c.out.row + column * c.out.channels + channel;
				if (++n == positions) {
					tile(vectors, positions, &c, from, w, bias + channel, to);
					n = 0;
				}
			}
		}
		for (int p = 0; p < n; p++) tile(vectors, 1, &c, from + p, w, bias + channel, to + p);
	}
}

TARGET void piwwbench_convolve(convolution c, const float *x, const float *weights, const float *bias, float *y) {
	if (c.panel == piwwbench_panel) convolve(VECTORS, TILE, c, x, weights, bias, y);
	else convolve(2, NARROW_TILE, c, x, weights, bias, y);
}

TARGET void piwwbench_pool(pooling p, const float *x, float *y) {
	for (int row = 0; row < p.rows; row++) {
		for (int column = 0; column < p.width; column++) {
			const float *corner = x + row * p.tall * p.in.row + column * p.wide * p.in.channels;
			float *to = y + row * p.out.row + column * p.out.channels;
			for (int i = 0; i < p.tall; i++) {
				for (int j = 0; j < p.wide; j++) {
					const float *from = corner + i * p.in.row + j * p.in.channels, *most = i || j ? to : from;
					for (int c = 0; c < p.out.channels; c += LANES) store(to + c, larger(load(most + c), load(from + c)));
				}
			}
		}
	}
}

#else

const int piwwbench_panel = 0, piwwbench_narrow_panel = 0;
void piwwbench_convolve(convolution c, const float *x, const float *weights, const float *bias, float *y) {}
void piwwbench_pool(pooling p, const float *x, float *y) {}

#endif
