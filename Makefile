# Each target installs the Debian packages and conda-forge tools that it lacks.
# PRESET is one of CMakePresets.json.
PRESET ?= release
BUILD := build/$(PRESET)
PYTHON := /usr/bin/python3
JOBS := $(shell nproc)
export PROFLENS := $(CURDIR)/$(BUILD)/proflens
TOOLS := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/proflens/tools
export PATH := $(TOOLS)/bin:$(PATH)

.PHONY: build fleet demo test test-spark lint bench clean

build:
	@scripts/install-packages build
	@test -f $(BUILD)/build.ninja || cmake --preset $(PRESET) --log-level=WARNING
	@cmake --build $(BUILD) --parallel $(JOBS)

# Adds proflens-fleet, which `proflens fleet` needs, to this and later builds.
fleet:
	@scripts/install-tools duckdb
	@$(MAKE) --no-print-directory build

demo: build
	$(BUILD)/proflens report examples/demo.data --debug-dir examples --percent-limit 5

test:
	@scripts/install-packages build test
	@scripts/install-web-tools
	@scripts/install-tools duckdb go
	@$(MAKE) --no-print-directory build
	cmake --build $(BUILD) --parallel $(JOBS) --target unit_tests
	ctest --test-dir $(BUILD) --parallel $(JOBS) --output-on-failure
	@# Many tests sample real programs, which chance can spoil, so a failed test gets a second run.
	$(PYTHON) -m pytest --quiet --cache-clear --numprocesses $(JOBS) --dist loadfile || \
	  $(PYTHON) -m pytest --quiet --last-failed

test-spark: fleet
	@scripts/install-packages test lint spark
	@scripts/install-tools spark
	mypy --python-executable $(TOOLS)/spark/bin/python spark
	PROFLENS_SPARK=$(TOOLS)/spark $(PYTHON) -m pytest --quiet tests/spark/cluster_check.py

lint:
	@scripts/install-packages build lint
	@scripts/install-tools duckdb
	scripts/lint

# SUITES picks some of bench/suites/, as in `make bench SUITES=report`.
bench:
	@scripts/install-packages build bench
	@scripts/install-web-tools
	@scripts/install-tools duckdb go samply
	@$(MAKE) --no-print-directory build
	$(PYTHON) bench/run.py $(SUITES)

clean:
	rm -rf build
