# Each target sets up what it needs, in a virtual environment of its own.
PYTHON ?= python3

.PHONY: demo test
demo: .venv-demo/installed
	.venv-demo/bin/essaymark score examples/class.csv

test: .venv/installed
	.venv/bin/python scripts/fetch_resources.py
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports --no-cache --no-logo
	OMP_WAIT_POLICY=passive OPENBLAS_NUM_THREADS=1 .venv/bin/pytest --numprocesses 2 --dist loadfile

# Scoring once compiles the loops that read text, so that no later run waits for it.
.venv-demo/installed: pyproject.toml
	$(PYTHON) -m venv .venv-demo
	.venv-demo/bin/python -m pip install --quiet --editable .
	.venv-demo/bin/essaymark score examples/class.csv > /dev/null 2>&1
	touch $@

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	.venv/bin/python -m pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@
