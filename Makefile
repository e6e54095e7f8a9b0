# Every target installs the Debian packages that it needs, with sudo when not root.

export VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null)
export CGO_ENABLED := 1
# From Debian 13 on, /tmp is held in memory, which a build needs for itself.
export TMPDIR ?= /var/tmp

GO = cross/go.sh $(shell go env GOARCH)
NEED := internal/scripts/need.sh
PACKAGE := internal/scripts/package.sh
# OpenBLAS is enough where it is installed. It is not added beside ATLAS, which it would displace in Snowboy's results.
ENGINE_PACKAGES = libpocketsphinx3 pocketsphinx-en-us $(shell $(PACKAGE) blas)/libopenblas0-serial npm=npm g++=g++
ENGINES := pocketsphinx snowboy porcupine openwakeword microwakeword
# Tests take the models from beside their recordings when they can, and so need not reach GitHub.
MODELS = $(addprefix --from ,$(wildcard $(PIWWBENCH_TEST_DATA:%=%/data/models)))
WITHOUT := echo 'Going on without the engines that could not be installed.'
SHERPA_MODEL := echo 'Going on: the tests of sherpa bring their own model.'
ARM := arm64 arm
ARCHS := arm64 armhf amd64
DIST := dist

# Tests keep their engines apart from the user's.
TEST_ENV := PIWWBENCH_HOME=$(CURDIR)/build/home
# The race detector does not run on 32-bit ARM or on the 39-bit address space of a Pi's kernel.
RACE = $(if $(filter amd64,$(shell go env GOARCH)),-race)
CONCURRENT := ./engines/worker ./harness/bus ./harness/listener ./internal/child ./harness/watch ./harness/watch/voice ./cmd/piwwbench/internal/appliance/...
# Tests that play audio mostly wait, so more run at once than there are cores.
REAL_TIME_TESTS := 6

# A virtual environment for each file of pinned requirements.
UPSTREAM := $(patsubst internal/test/upstream/requirements/%.txt,build/upstream/%/.done,$(wildcard internal/test/upstream/requirements/*.txt))

# These add their own targets, and append to SYSTEM_TEST_NEEDS and LINT_TARGETS.
.DEFAULT_GOAL := run
include $(wildcard deploy/*.mk)

.PHONY: run toolchain build engines test test-engines test-arm test-system test-upstream test-pi acceptance benchmarks options lint cross dist dist-engines clean

## run: benchmark every engine that can be installed on the embedded sample
run: engines
	bin/piwwbench bench --max-settings 3

# A target whose recipe uses $(GO) depends on this one, because make runs "go env" before the recipe's first line.
toolchain:
	@internal/scripts/need-go.sh
	@$(NEED) gcc=gcc libc6-dev

## build: bin/piwwbench for this machine
build: toolchain
	@test -e bin/piwwbench || echo 'The first build takes a few minutes.'
	$(GO) build -ldflags='-X github.com/piwwbench/piwwbench/internal/version.stamped=$(VERSION)' -o bin/piwwbench ./cmd/piwwbench

## engines: install the engines; one that cannot be had stops nothing
engines: build
	@$(NEED) $(ENGINE_PACKAGES) || echo 'Going on without those packages.'
	@bin/piwwbench engines install $(ENGINES) || $(WITHOUT)

test-engines: build
	@$(NEED) $(ENGINE_PACKAGES) sox=sox flac=flac ffmpeg=ffmpeg python3=python3
	@$(TEST_ENV) bin/piwwbench engines install pocketsphinx snowboy porcupine onnxruntime silero || $(WITHOUT)
	@$(TEST_ENV) bin/piwwbench engines install $(MODELS) openwakeword microwakeword || $(WITHOUT)
	@$(TEST_ENV) bin/piwwbench engines install sherpa || $(SHERPA_MODEL)

test-arm: build cross $(ARM:%=build/sysroot-%/.done)
	@$(NEED) qemu-arm=qemu-user pip3=python3-pip
	$(TEST_ENV) bin/piwwbench engines install --arch arm snowboy porcupine
	$(TEST_ENV) bin/piwwbench engines install --arch arm64 snowboy
	for arch in $(ARM); do $(TEST_ENV) bin/piwwbench engines install --arch $$arch $(MODELS) openwakeword microwakeword || $(WITHOUT); done
	for arch in $(ARM); do $(TEST_ENV) bin/piwwbench engines install --arch $$arch sherpa || $(SHERPA_MODEL); done

## test: the tests that need no root, emulator or server
test: test-engines
	$(TEST_ENV) $(GO) test ./...
	$(if $(RACE),$(TEST_ENV) $(GO) test $(RACE) $(CONCURRENT))
	$(if $(RACE),$(TEST_ENV) $(GO) test $(RACE) -run 'Jobs|TargetedSweep$$|Failing|OneRun|Lost' ./harness/bench)

## test-system: the packages, the playbooks, both ARM builds under qemu-user, a virtual microphone, Prometheus and a browser
test-system: test-engines test-arm build/prometheus/.done $(SYSTEM_TEST_NEEDS)
	@$(NEED) chromium=chromium pulseaudio=pulseaudio pactl=pulseaudio-utils libasound2-plugins
	$(TEST_ENV) go test -tags system -count=1 -parallel $(REAL_TIME_TESTS) -timeout 30m ./internal/test/system/
	$(FLEET_TEST)

## test-upstream: the product against pinned upstream programs from PyPI, on loopback only
test-upstream: test-engines $(UPSTREAM)
	@$(NEED) pulseaudio=pulseaudio libasound2-plugins libportaudio2
	$(TEST_ENV) go test -tags upstream -count=1 -parallel $(REAL_TIME_TESTS) -timeout 30m ./internal/test/upstream/

## test-pi: the arm64 package's binary, with GPIO and a kernel sound card, on QEMU's Raspberry Pi 3; slow, and not in CI
test-pi: toolchain build/pi/.done
	@$(NEED) qemu-system-aarch64=qemu-system-arm cpio=cpio sox=sox
	cross/dist.sh build/pi/dist 0.0.0 arm64
	cross/pi/test.sh build/pi build/pi/dist/piwwbench_0.0.0_arm64.deb

## acceptance: whole-dataset checks, which take about 25 minutes on two cores; needs PIWWBENCH_TEST_DATA
acceptance: test-engines
	$(TEST_ENV) PIWWBENCH_TEST_STRICT=1 go test -tags system,acceptance -run Acceptance -count=1 -timeout 4h -v ./engines/... ./metrics/score/ ./cmd/piwwbench/ ./internal/test/system/

## benchmarks: the speed and memory figures; needs PIWWBENCH_TEST_DATA and an idle machine
benchmarks: test-engines test-arm $(UPSTREAM)
	$(TEST_ENV) PIWWBENCH_TEST_STRICT=1 go test -tags acceptance,upstream -run '^$$' -bench . -benchtime 1x -p 1 -timeout 8h ./...

## options: write docs/options.md from the options' declarations
options: toolchain
	$(GO) test ./cmd/piwwbench -run TestTheOptionsPageIsCurrent -update

## lint: go vet, golangci-lint, shellcheck, ruff, mypy and systemd-analyze
lint: toolchain $(LINT_TARGETS)
	@$(NEED) shellcheck=shellcheck
	$(GO) vet -tags system,acceptance,upstream ./...
	internal/scripts/golangci-lint.sh run ./...
	shellcheck -x .ci/run cross/*.sh cross/*/*.sh systemd/*.sh internal/*/*.sh internal/test/*/*.sh audio/testdata/*.sh
	internal/scripts/python-lint.sh
	systemd/check.sh

## cross: bin/linux-arm64/piwwbench and bin/linux-arm/piwwbench
cross: toolchain
	for arch in $(ARM); do cross/build.sh $$arch || exit; done

## dist: a .deb and a tarball in dist/ for each of ARCHS; VERSION comes from git unless given
dist: toolchain
	@$(NEED) readelf=binutils
	cross/dist.sh $(DIST) '$(if $(filter file,$(origin VERSION)),,$(VERSION))' $(ARCHS)

## dist-engines: ENGINES for each of ARCHS in dist/private/, not for redistribution; FROM names folders of downloads
dist-engines: build
	@$(NEED) npm=npm readelf=binutils
	for arch in $(ARCHS:arm=armhf); do \
	  FROM='$(FROM) $(filter-out --from,$(MODELS))' cross/engines.sh bin/piwwbench $$arch $(DIST)/private/engines_$$arch.tar.gz $(ENGINES) || exit; \
	done

build/sysroot-%/.done: cross/sysroot.sh
	cross/sysroot.sh $* $(@D)
	touch $@

build/upstream/%/.done: internal/test/upstream/requirements/%.txt
	@$(NEED) python3-venv
	rm -rf $(@D)
	/usr/bin/python3 -m venv $(@D)
	$(@D)/bin/pip install --quiet --no-deps --requirement $<
	touch $@

build/pi/.done: cross/pi/fetch.sh
	cross/pi/fetch.sh $(@D)
	touch $@

# Unpacked and not installed, because the package would start a service.
build/prometheus/.done:
	cross/unpack.sh $$(dpkg --print-architecture) $(@D) $$($(PACKAGE) prometheus)
	touch $@

clean:
	rm -rf bin build dist
