# Each target installs the Debian packages that it lacks. PRESET is one of CMakePresets.json.
PRESET ?= release
BUILD := build/$(PRESET)
PYTHON := /usr/bin/python3
JOBS := $(shell nproc)
export PROFLENS := $(CURDIR)/$(BUILD)/proflens

.PHONY: build demo test lint bench clean

build:
	@scripts/install-packages build
	@test -f $(BUILD)/build.ninja || cmake --preset $(PRESET) --log-level=WARNING
	@cmake --build $(BUILD) --parallel $(JOBS)

demo: build
	$(BUILD)/proflens report examples/demo.data --symfs examples/root --percent-limit 5

test:
	@scripts/install-packages build test
	@$(MAKE) --no-print-directory build
	cmake --build $(BUILD) --parallel $(JOBS) --target unit_tests
	ctest --test-dir $(BUILD) --parallel $(JOBS) --output-on-failure
	$(PYTHON) -m pytest --quiet --numprocesses $(JOBS) --dist loadfile

lint:
	@scripts/install-packages build lint
	scripts/lint

# SUITES picks some of bench/suites/, as in `make bench SUITES=report`.
bench: build
	@scripts/install-packages bench
	$(PYTHON) bench/run.py $(SUITES)

clean:
	rm -rf build
