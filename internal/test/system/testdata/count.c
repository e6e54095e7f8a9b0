// A QEMU plug-in that appends the number of instructions a process executed to
// the file $PIWWBENCH_COUNT. Debian ships no header for the interface, so the
// few functions are declared here.

#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

struct block;
size_t qemu_plugin_tb_n_insns(const struct block *);
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t, void (*)(uint64_t, struct block *));
void qemu_plugin_register_vcpu_tb_exec_cb(struct block *, void (*)(unsigned, void *), int, void *);
void qemu_plugin_register_atexit_cb(uint64_t, void (*)(uint64_t, void *), void *);

int qemu_plugin_version = 1;
static _Atomic uint64_t total;

static void executed(unsigned cpu, void *length) { atomic_fetch_add_explicit(&total, (uintptr_t)length, memory_order_relaxed); }

static void translated(uint64_t plugin, struct block *b) {
	qemu_plugin_register_vcpu_tb_exec_cb(b, executed, 0, (void *)qemu_plugin_tb_n_insns(b));
}

static void ended(uint64_t plugin, void *unused) {
	FILE *out = fopen(getenv("PIWWBENCH_COUNT"), "a");
	if (!out) return;
	fprintf(out, "%" PRIu64 "\n", total);
	fclose(out);
}

int qemu_plugin_install(uint64_t plugin, const void *info, int argc, char **argv) {
	qemu_plugin_register_vcpu_tb_trans_cb(plugin, translated);
	qemu_plugin_register_atexit_cb(plugin, ended, NULL);
	return 0;
}
