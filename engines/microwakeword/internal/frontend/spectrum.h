// What Go and the spectrum's kernel share. Complex numbers have 15 fractional bits.

#include <stdint.h>

// A window of samples is padded to 2 POINTS, which the complex transform takes in pairs. It has STAGES of radix 4.
enum { WINDOW = 480, POINTS = 256, STAGES = 4, QUARTER = POINTS / 4 };

typedef struct {
	// Hann's window has 12 fractional bits.
	int16_t hann[WINDOW];
	// order is the base-4 digits of an index, reversed.
	uint8_t order[POINTS];
	// The turns of each butterfly's second, third and fourth input.
	int16_t turn_re[STAGES][3][QUARTER], turn_im[STAGES][3][QUARTER];
	// untangle[k] is for the bins k+1 and POINTS-k-1.
	int16_t untangle_re[POINTS / 2], untangle_im[POINTS / 2];
} transform;

// piwwbench_energies gives the energy of bins 1 to POINTS-1, and returns how far the samples were shifted left for it.
// With `vectors` it needs AVX2 on x86-64, and NEON on ARMv7.
int piwwbench_energies(const transform *t, const int16_t *samples, int32_t *energy, int vectors);
