// A signal is n real parts and then n imaginary parts, where n is a power of two from 16.
// For each power of two h under n, cos[h+k] and sin[h+k] are those of pi*k/h.

// piwwbench_spectrum transforms a signal in place.
void piwwbench_spectrum(float *signal, int n, const float *cos, const float *sin);

// piwwbench_filter gives n times the circular convolution of a signal with the one that has that spectrum.
void piwwbench_filter(float *signal, const float *spectrum, int n, const float *cos, const float *sin);
