PYTHON ?= python3
CORES ?= all
BIN := .venv/bin
READY := .venv/.ready
NOTEBOOK_READY := .venv/.notebook
REPORT ?= reports/reference

.PHONY: setup demo notebook test test-gpu test-install test-slurm lint

setup: $(READY)

# An environment that works is kept, and one that a failed set-up left is replaced.
$(READY): pyproject.toml envs/constraints.txt
	@sh envs/check-python $(BIN)/python 2>/dev/null && test -x $(BIN)/pip || \
		{ sh envs/check-python "$(PYTHON)" && "$(PYTHON)" -m venv --clear .venv; }
	$(BIN)/python -m pip install --quiet --constraint envs/constraints.txt --editable '.[dev]'
	touch $@

# Its graphs are so small that starting CUDA takes longer than training. DEVICE=cuda uses a GPU all the same.
demo: $(READY)
	$(BIN)/snakemake --cores $(CORES) --forcerun default --config preset=demo device="$(or $(DEVICE),cpu)"

# JupyterLab is large, so it is installed only when it is first needed.
.venv/.notebook: $(READY)
	$(BIN)/python -m pip install --quiet --constraint envs/constraints.txt --editable '.[notebook]'
	touch $@

notebook: $(NOTEBOOK_READY)
	@test -f "$(REPORT)/records.ipynb" || \
		{ echo "error: $(REPORT) has no records.ipynb. REPORT names a report's folder, such as reports/demo." >&2; exit 1; }
	$(BIN)/jupyter-lab --allow-root --LabApp.default_url=/lab/tree/records.ipynb "$(REPORT)"

test: $(READY)
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder --durations 40

# Checks every CUDA path against the CPU, and times them. DEVICE=pretend takes the same paths without a GPU.
test-gpu: $(READY)
	@ISNN_TEST_DEVICE="$(or $(DEVICE),cuda)" $(BIN)/python -m pytest -m gpu --tb=short tests/gpu; status=$$?; \
		echo "The results are in $(CURDIR)/reports/gpu-test.json"; exit $$status

# Builds a wheel, and installs it and the git repository into new environments.
test-install: $(READY)
	$(BIN)/python -m pytest -m install tests/workflow/test_install.py

# Needs Debian or Ubuntu, and root.
test-slurm: $(READY)
	tests/workflow/slurm-cluster $(BIN)/python -m pytest -m slurm tests/workflow/test_slurm.py

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint
