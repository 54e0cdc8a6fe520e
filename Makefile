# Each target installs the Debian packages and conda-forge tools that it lacks.
# PRESET is one of CMakePresets.json.
PRESET ?= release
BUILD := build/$(PRESET)
PYTHON := /usr/bin/python3
JOBS := $(shell nproc)
export PROFLENS := $(CURDIR)/$(BUILD)/proflens
TOOLS := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/proflens/tools
export PATH := $(TOOLS)/bin:$(PATH)

.PHONY: build demo test lint bench clean

build:
	@scripts/install-packages build
	@test -f $(BUILD)/build.ninja || cmake --preset $(PRESET) --log-level=WARNING
	@cmake --build $(BUILD) --parallel $(JOBS)

demo: build
	$(BUILD)/proflens report examples/demo.data --symfs examples/root --percent-limit 5

test:
	@scripts/install-packages build test
	@scripts/install-tools duckdb go
	@$(MAKE) --no-print-directory build
	cmake --build $(BUILD) --parallel $(JOBS) --target unit_tests
	ctest --test-dir $(BUILD) --parallel $(JOBS) --output-on-failure
	$(PYTHON) -m pytest --quiet --numprocesses $(JOBS) --dist loadfile

lint:
	@scripts/install-packages build lint
	scripts/lint

# SUITES picks some of bench/suites/, as in `make bench SUITES=report`.
bench:
	@scripts/install-packages build bench
	@scripts/install-tools duckdb go samply
	@$(MAKE) --no-print-directory build
	$(PYTHON) bench/run.py $(SUITES)

clean:
	rm -rf build
