PYTHON ?= python3
CORES ?= all
BIN := .venv/bin
READY := .venv/.ready

.PHONY: setup demo test test-install test-slurm lint

setup: $(READY)

$(READY): pyproject.toml envs/constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint envs/constraints.txt --editable '.[dev]'
	touch $@

demo: $(READY)
	$(BIN)/snakemake --cores $(CORES) --quiet rules --config preset=demo
	@echo "The report is $(CURDIR)/reports/demo/report.html"

test: $(READY)
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile

# Builds a wheel, and installs it and the git repository into new environments.
test-install: $(READY)
	$(BIN)/python -m pytest -m install

# Needs Debian or Ubuntu, and root.
test-slurm: $(READY)
	tests/slurm/run $(BIN)/python -m pytest -m slurm

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint
