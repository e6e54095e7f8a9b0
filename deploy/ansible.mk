LINT_TARGETS += lint-ansible
SYSTEM_TEST_NEEDS += fleet-needs

AS_ROOT := $(if $(filter 0,$(shell id -u)),,sudo --preserve-env)
# Only the test binary runs as root, so that Go's caches stay the user's.
FLEET_TEST = $(TEST_ENV) go test -tags system -count=1 -timeout 20m $(if $(AS_ROOT),-exec '$(AS_ROOT)') ./internal/test/fleet/

.PHONY: lint-ansible fleet-needs test-fleet

lint-ansible:
	@$(NEED) ansible-lint=ansible-lint shellcheck=shellcheck
	cd deploy/ansible && LC_ALL=C.UTF-8 ansible-lint --offline --profile production --project-dir . -q </dev/null
	shellcheck deploy/ansible/roles/piwwbench/files/*.sh

## test-fleet: the playbooks on two containers; part of test-system
test-fleet: fleet-needs
	$(FLEET_TEST)

fleet-needs: ARCHS = $(shell dpkg --print-architecture)
fleet-needs: build/_fleet/.done build/upstream/ovos-listeners/.done build/prometheus/.done dist dist-engines
	@$(NEED) ansible-playbook=ansible-core systemd-container ssh=openssh-client iproute2 pulseaudio=pulseaudio pactl=pulseaudio-utils

# The underscore keeps Go's ./... out of it.
build/_fleet/.done: internal/test/fleet/rootfs.sh
	@$(NEED) debootstrap
	mkdir -p $(@D)
	$(AS_ROOT) internal/test/fleet/rootfs.sh $(@D)/rootfs
	touch $@
