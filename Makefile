VERSION := $(shell cat .python-version)
PYTHON ?= python$(VERSION)
BIN := .venv/bin

.PHONY: fetch setup demo quick test lint bench config pins containers

setup: .venv/installed

.venv/installed: pyproject.toml envs/pins.txt .python-version
	@$(PYTHON) --version | grep -qF ' $(VERSION).' || { echo 'This needs Python $(VERSION): make PYTHON=PATH_TO_IT'; exit 1; }
	test -x $(BIN)/python$(VERSION) || $(PYTHON) -m venv --clear .venv
	$(BIN)/pip install --quiet --constraint envs/pins.txt --editable ".[dev,bench]"
	touch $@

demo: setup
	$(BIN)/snakemake --cores all --configfile config/demo.yaml
	@echo "Report: $(CURDIR)/results/demo/report.html"

quick: setup
	$(BIN)/pytest -m "not slow"

# Many tests wait on one process, so two run at once. tests/conftest.py groups and orders them.
test: setup
	$(BIN)/pytest --numprocesses 2 --dist loadgroup --no-loadscope-reorder

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --no-incremental
	$(BIN)/lint-imports --no-cache
	$(BIN)/snakefmt --check Snakefile rules
	$(BIN)/snakemake --lint

bench: setup
	$(BIN)/pip install --quiet --editable ".[runtimes]"
	$(BIN)/python -m benchmarks $(ARGS)

config: setup
	$(BIN)/python config/make_config.py

pins: setup
	$(BIN)/python envs/make_pins.py $(UPGRADE)

containers: containers/cpu.sif containers/gpu.sif

containers/%.sif: containers/%.def containers/install.sh $(wildcard envs/*.yaml)
	apptainer build --force $@ $<

# Data, weights and conda environments, for machines whose jobs have no network.
fetch: setup
	$(BIN)/snakemake fetch --use-conda $(ARGS)
	$(BIN)/snakemake --conda-create-envs-only --use-conda $(ARGS)
