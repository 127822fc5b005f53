PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint benchmark

run: .venv/installed
	$(BIN)/pmfviz $(ARGS)

test: .venv/installed
	$(BIN)/pytest $(ARGS)

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/python .ci/docstrings.py
	$(BIN)/lint-imports

benchmark: .venv/installed
	$(BIN)/pip install --quiet --editable ".[dev,benchmark]"
	$(BIN)/python benchmarks/scattering.py
	$(BIN)/python benchmarks/factorization.py
	$(if $(DATA),$(BIN)/python benchmarks/measured.py $(DATA))
	$(if $(DATA),$(BIN)/python benchmarks/constants.py $(DATA))
	$(BIN)/python benchmarks/custom_polytopes.py
	$(BIN)/python benchmarks/diagnosis.py $(DATA)
	$(BIN)/python benchmarks/interfaces.py
	$(BIN)/python benchmarks/pages.py
	$(BIN)/python benchmarks/picture.py $(if $(DATA),--data $(DATA))
	$(BIN)/python benchmarks/gestures.py
	$(BIN)/python benchmarks/classroom.py

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@
