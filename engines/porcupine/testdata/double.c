// A stand-in for Porcupine's C API, built with -DMAJOR=n and -DVERSION="…".
// It starts only when each argument is in its place, and then fires on frames
// that begin with a positive sample. The lowest sample is a runtime error.
#include <stdint.h>
#include <stdio.h>
#include <string.h>

static char message[256];
static int handle;

const char *pv_porcupine_version(void) { return VERSION; }
int32_t pv_porcupine_frame_length(void) { return 256; }

static int ends(const char *s, const char *suffix) {
	return strlen(s) >= strlen(suffix) && !strcmp(s + strlen(s) - strlen(suffix), suffix);
}

int pv_porcupine_init(
#if MAJOR >= 2
	const char *key,
#endif
	const char *params,
#if MAJOR >= 4
	const char *device,
#endif
	int32_t count, const char *const *models, const float *sensitivities, void **out) {
#if MAJOR >= 2
	if (strcmp(key, "good+key==")) {
		printf("[ERROR] printed %s\n", key);
		snprintf(message, sizeof message, "stacked %s", key);
		return 8;
	}
#endif
#if MAJOR >= 4
	if (strcmp(device, "cpu:1")) return 3;
#endif
	if (!ends(params, "/params.pv") || count != 1 || !ends(models[0], "/word.ppn") || sensitivities[0] != 0.25f) return 3;
	*out = &handle;
	return 0;
}

int pv_porcupine_process(void *h, const int16_t *frame, int32_t *index) {
	*index = frame[0] > 0 ? 0 : -1;
	return h != &handle || frame[0] == INT16_MIN ? 7 : 0;
}

void pv_porcupine_delete(void *h) { (void)h; }

#if MAJOR >= 3
int pv_get_error_stack(char ***messages, int32_t *count) {
	static char *stack[] = {message, "second frame"};
	*messages = stack;
	*count = 2;
	return 0;
}

void pv_free_error_stack(char **messages) { (void)messages; }
#endif
