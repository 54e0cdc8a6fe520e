# Each target installs the Debian packages and other tools that it lacks.
# PRESET is one of CMakePresets.json. CXX names the compiler, as in `CXX=clang++-19 make build`.
PRESET ?= release
BUILD := build/$(PRESET)
PYTHON := /usr/bin/python3
JOBS := $(shell nproc)
# These test the manual, the packages and the page's script, where a sanitizer has nothing to add.
NOT_SANITIZED := tests/docs tests/install tests/visual/test_browser.py
PYTEST := scripts/run-tests $(if $(filter sanitize,$(PRESET)),$(NOT_SANITIZED:%=--ignore=%))
export PROFLENS := $(abspath $(BUILD))/proflens
TOOLS := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/proflens/tools
export PATH := $(TOOLS)/bin:$(PATH)

.PHONY: configure build fleet demo deb dist static test test-threads test-install test-spark fuzz lint \
  bench clean
.DEFAULT_GOAL := build

# CMake reads CXX only once, so another compiler needs a fresh start.
configure:
	@scripts/install-packages build
	@if [ ! -f $(BUILD)/build.ninja ] || [ "$$CXX" != "$$(cat $(BUILD)/cxx 2>/dev/null)" ]; then \
	  cmake --preset $(PRESET) -B $(BUILD) --fresh --log-level=WARNING && echo "$$CXX" >$(BUILD)/cxx; \
	fi

build: configure
	@cmake --build $(BUILD) --parallel $(JOBS)

# Adds proflens-fleet, which `proflens fleet` needs, to this and later builds.
fleet:
	@scripts/install-tools duckdb
	@$(MAKE) --no-print-directory build

demo: build
	$(BUILD)/proflens report examples/demo.data --debug-dir examples --percent-limit 5

deb: build
	@scripts/install-packages deb
	@rm -f $(BUILD)/packages/*.deb
	cd $(BUILD) && cpack

dist: build
	@rm -f $(BUILD)/packages/*.tar.gz
	@packaging/make-tarballs $(BUILD) $(BUILD)/packages

static: build
	@scripts/install-packages deb
	@scripts/install-tools static-libraries
	@packaging/make-static $(BUILD) $(BUILD)/packages

# TESTS is passed to pytest, as in `make test TESTS=tests/cli`.
test:
	@scripts/install-packages build deb test
	@scripts/install-web-tools
	@scripts/install-tools duckdb duckdb-oldest dotnet go go-oldest jdk25 opentelemetry perf-6.12 perf-newer \
	  py-spy python3.12 python3.13 samply static-libraries
	@$(MAKE) --no-print-directory build
	cmake --build $(BUILD) --parallel $(JOBS) --target unit_tests
	ctest --test-dir $(BUILD) --parallel $(JOBS) --output-on-failure
	$(PYTEST) $(TESTS)

test-threads:
	@scripts/install-packages build test
	@$(MAKE) --no-print-directory configure PRESET=thread BUILD=build/thread
	cmake --build build/thread --parallel $(JOBS) --target proflens
	PROFLENS=$(CURDIR)/build/thread/proflens TSAN_OPTIONS="halt_on_error=1 exitcode=99" \
	  scripts/run-tests tests/cli/test_jobs.py tests/visual/test_terminal.py

# PARTS picks some of static, tarball, deb, source and demo. Needs root, and takes long.
test-install: deb dist static
	BUILD=$(BUILD) scripts/test-install $(PARTS)

test-spark: fleet
	@scripts/install-packages test lint spark
	@scripts/install-tools spark
	PYTHONSAFEPATH=1 mypy --python-executable $(TOOLS)/spark/bin/python spark
	PROFLENS_SPARK=$(TOOLS)/spark $(PYTHON) -m pytest --quiet tests/spark/cluster_check.py

# FUZZ is passed on: `make fuzz FUZZ=--help`.
fuzz:
	@scripts/install-packages build test
	fuzz/run.py $(FUZZ)

lint:
	@scripts/install-packages build lint
	@scripts/install-tools duckdb
	scripts/lint

# SUITES picks some of bench/suites/, as in `make bench SUITES=report`.
bench:
	@scripts/install-packages build bench
	@scripts/install-web-tools
	@scripts/install-tools duckdb go jdk25 perf-6.12 samply traefik
	@$(MAKE) --no-print-directory build
	$(PYTHON) bench/run.py $(SUITES)

clean:
	rm -rf build
