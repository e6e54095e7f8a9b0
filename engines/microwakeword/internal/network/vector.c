// One source for AVX2, arm64 NEON and ARMv7 NEON. Each gives a type for a panel's sums, and the few operations on it.

#include <string.h>

#include "vector.h"

#if defined(__x86_64__)

#include <immintrin.h>
#define TARGET __attribute__((target("avx2")))
#define INLINE TARGET static inline __attribute__((always_inline))
typedef __m256i sums, pair;

INLINE sums load(const int32_t *p) { return _mm256_loadu_si256((const sums *)p); }
INLINE sums widen(const int8_t *p) { return _mm256_cvtepi8_epi32(_mm_loadl_epi64((const __m128i *)p)); }
INLINE pair spread(int16_t two) { return _mm256_cvtepi8_epi16(_mm_set1_epi16(two)); }

INLINE sums add_pair(sums s, const int8_t *w, pair x) {
	return _mm256_add_epi32(s, _mm256_madd_epi16(_mm256_cvtepi8_epi16(_mm_loadu_si128((const __m128i *)w)), x));
}

INLINE sums add_lanes(sums s, const int8_t *w, const int8_t *x) { return _mm256_add_epi32(s, _mm256_mullo_epi32(widen(w), widen(x))); }

INLINE void finish(sums s, const scaling *by, const shape *limits, int8_t *out) {
	sums x = _mm256_sllv_epi32(s, load(by->left)), m = load(by->mantissa), right = load(by->right);
	// Only every other lane can be multiplied to 64 bits at a time.
	sums half = _mm256_set1_epi64x(1 << 30);
	sums even = _mm256_add_epi64(_mm256_mul_epi32(x, m), half);
	sums odd = _mm256_add_epi64(_mm256_mul_epi32(_mm256_srli_epi64(x, 32), _mm256_srli_epi64(m, 32)), half);
	sums v = _mm256_blend_epi32(_mm256_srli_epi64(even, 31), _mm256_slli_epi64(odd, 1), 0xaa);
	// Adding a half could overflow, so the remainder decides. A true comparison is -1.
	sums one = _mm256_set1_epi32(1), mask = _mm256_sub_epi32(_mm256_sllv_epi32(one, right), one);
	sums threshold = _mm256_add_epi32(_mm256_srli_epi32(mask, 1), _mm256_srli_epi32(v, 31));
	v = _mm256_sub_epi32(_mm256_srav_epi32(v, right), _mm256_cmpgt_epi32(_mm256_and_si256(v, mask), threshold));
	v = _mm256_add_epi32(v, _mm256_set1_epi32(limits->zero));
	v = _mm256_min_epi32(_mm256_max_epi32(v, _mm256_set1_epi32(limits->low)), _mm256_set1_epi32(limits->high));
	__m128i words = _mm_packs_epi32(_mm256_castsi256_si128(v), _mm256_extracti128_si256(v, 1));
	_mm_storel_epi64((__m128i *)out, _mm_packs_epi16(words, words));
}

#elif defined(__aarch64__) || defined(__arm__)

#if defined(__arm__)
#pragma GCC target("fpu=neon")
#endif
#include <arm_neon.h>
#define TARGET
#define INLINE static inline __attribute__((always_inline))
typedef struct {
	int32x4_t low, high;
} sums;
typedef int8x8_t pair;

INLINE sums load(const int32_t *p) { return (sums){vld1q_s32(p), vld1q_s32(p + 4)}; }
INLINE pair spread(int16_t two) { return vreinterpret_s8_s16(vdup_n_s16(two)); }

INLINE sums add_pair(sums s, const int8_t *w, pair x) {
	int8x16_t weights = vld1q_s8(w);
	return (sums){vpadalq_s16(s.low, vmull_s8(vget_low_s8(weights), x)), vpadalq_s16(s.high, vmull_s8(vget_high_s8(weights), x))};
}

INLINE sums add_lanes(sums s, const int8_t *w, const int8_t *x) {
	int16x8_t products = vmull_s8(vld1_s8(w), vld1_s8(x));
	return (sums){vaddw_s16(s.low, vget_low_s16(products)), vaddw_s16(s.high, vget_high_s16(products))};
}

INLINE int16x4_t scale(int32x4_t s, const scaling *by, int lane, const shape *limits) {
	int32x4_t v = vqrdmulhq_s32(vshlq_s32(s, vld1q_s32(by->left + lane)), vld1q_s32(by->mantissa + lane));
	// The shift rounds halves up, so a negative value that is shifted loses 1 first.
	int32x4_t shift = vnegq_s32(vld1q_s32(by->right + lane));
	v = vrshlq_s32(vsraq_n_s32(v, vandq_s32(v, shift), 31), shift);
	v = vaddq_s32(v, vdupq_n_s32(limits->zero));
	return vmovn_s32(vminq_s32(vmaxq_s32(v, vdupq_n_s32(limits->low)), vdupq_n_s32(limits->high)));
}

INLINE void finish(sums s, const scaling *by, const shape *limits, int8_t *out) {
	vst1_s8(out, vmovn_s16(vcombine_s16(scale(s.low, by, 0, limits), scale(s.high, by, 4, limits))));
}

#endif

#ifdef TARGET

// A tile is as many panels as stay in the registers.
#define TILE 4
#define UNROLLED _Pragma("GCC unroll 4")

// The number of panels is a constant where the two tiles are inlined.
INLINE void dense_tile(const int panels, const shape *s, const scaling *by, const int8_t *w, int pairs, const int8_t *x, int8_t *out) {
	sums sum[TILE];
	UNROLLED for (int p = 0; p < panels; p++) sum[p] = load(by[p].bias);
	for (int i = 0; i < pairs; i++) {
		int16_t two;
		memcpy(&two, x + 2 * i, 2);
		pair both = spread(two);
		UNROLLED for (int p = 0; p < panels; p++) sum[p] = add_pair(sum[p], w + (p * pairs + i) * 2 * LANES, both);
	}
	UNROLLED for (int p = 0; p < panels; p++) finish(sum[p], by + p, s, out + p * LANES);
}

INLINE void depthwise_tile(const int panels, const shape *s, const scaling *by, const int8_t *w, const int32_t *taps, const int8_t *in, const int8_t *patch, int8_t *out) {
	sums sum[TILE];
	UNROLLED for (int p = 0; p < panels; p++) sum[p] = load(by[p].bias);
	for (int tap = 0; tap < s->size; tap++, w += s->units) {
		const int8_t *x = taps[tap] < 0 ? patch : in + taps[tap];
		UNROLLED for (int p = 0; p < panels; p++) sum[p] = add_lanes(sum[p], w + p * LANES, x + p * LANES);
	}
	UNROLLED for (int p = 0; p < panels; p++) finish(sum[p], by + p, s, out + p * LANES);
}

// Pixels are written in order, so each mends what the last panel before it wrote too far.

TARGET void piwwbench_dense(const shape *given, const scaling *by, const int8_t *weights, const int32_t *taps, const int8_t *in, int8_t *patch, int8_t *out) {
	const shape s = *given;
	const int pairs = (s.size * s.depth + 1) / 2;
	for (int pixel = 0; pixel < s.pixels; pixel++, out += s.units) {
		for (int tap = 0; tap < s.size; tap++, taps++) {
			if (*taps < 0) memset(patch + tap * s.depth, s.padding, s.depth);
			else memcpy(patch + tap * s.depth, in + *taps, s.depth);
		}
		int c = 0;
		for (; c + (TILE - 1) * LANES < s.units; c += TILE * LANES) dense_tile(TILE, &s, by + c / LANES, weights + c * 2 * pairs, pairs, patch, out + c);
		for (; c < s.units; c += LANES) dense_tile(1, &s, by + c / LANES, weights + c * 2 * pairs, pairs, patch, out + c);
	}
}

TARGET void piwwbench_depthwise(const shape *given, const scaling *by, const int8_t *weights, const int32_t *taps, const int8_t *in, const int8_t *patch, int8_t *out) {
	const shape s = *given;
	for (int pixel = 0; pixel < s.pixels; pixel++, taps += s.size, out += s.units) {
		int c = 0;
		for (; c + (TILE - 1) * LANES < s.units; c += TILE * LANES) depthwise_tile(TILE, &s, by + c / LANES, weights + c, taps, in + c, patch, out + c);
		for (; c < s.units; c += LANES) depthwise_tile(1, &s, by + c / LANES, weights + c, taps, in + c, patch, out + c);
	}
}

#else

void piwwbench_dense(const shape *s, const scaling *by, const int8_t *weights, const int32_t *taps, const int8_t *in, int8_t *patch, int8_t *out) {}
void piwwbench_depthwise(const shape *s, const scaling *by, const int8_t *weights, const int32_t *taps, const int8_t *in, const int8_t *patch, int8_t *out) {}

#endif
