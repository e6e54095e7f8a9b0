// What Go and the vector kernels share.

#include <stdint.h>

// LANES output channels, a panel, are computed together.
#define LANES 8

// What turns a panel's sums into outputs: add the bias, shift left, multiply by the mantissa, and shift right.
typedef struct {
	int32_t bias[LANES], left[LANES], mantissa[LANES], right[LANES];
} scaling;

typedef struct {
	// Each pixel reads `depth` values from each of its `size` taps, and writes `units` values.
	int pixels, size, depth, units;
	// The output's zero point and limits, and the input's zero point, which stands in the padding.
	int32_t zero, low, high, padding;
} shape;

// Both kernels may read and write up to LANES bytes beyond the last value of a buffer. A tap of -1 is in the padding.

// The weights are by panel, then by pair of inputs, then by lane. `patch` has room for one pixel's taps.
void piwwbench_dense(const shape *s, const scaling *scalings, const int8_t *weights, const int32_t *taps, const int8_t *in, int8_t *patch, int8_t *out);

// The weights are by tap, then by channel. `patch` is one tap of padding.
void piwwbench_depthwise(const shape *s, const scaling *scalings, const int8_t *weights, const int32_t *taps, const int8_t *in, const int8_t *patch, int8_t *out);
