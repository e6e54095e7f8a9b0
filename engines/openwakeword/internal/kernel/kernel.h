// What Go and the vector kernels share. Sizes and strides are in floats.

// A grid of positions in memory, each of which holds `channels` floats.
typedef struct {
	int channels, row;
} layout;

typedef struct {
	// The output's size. Its channels are a multiple of the panel.
	int rows, width, panel;
	layout in, out;
	// A position reads `run` consecutive floats, a multiple of 4, from each of `taps` rows.
	int taps, run;
	// The result is max(v, slope v, floor).
	float slope, floor;
} convolution;

typedef struct {
	int rows, width;
	layout in, out;
	int tall, wide;
} pooling;

// The two numbers of output channels whose weights can lie together, or 0 with no kernel for this architecture.
extern const int piwwbench_panel, piwwbench_narrow_panel;

void piwwbench_convolve(convolution c, const float *x, const float *weights, const float *bias, float *y);
void piwwbench_pool(pooling p, const float *x, float *y);
