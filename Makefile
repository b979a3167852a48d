PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/pytest --numprocesses 2 --dist loadgroup

.PHONY: demo test quick benchmark lint stubs setup clean

demo: setup
	$(BIN)/lacis demo

test: setup
	$(PYTEST)

quick: setup
	$(PYTEST) -m "not slow"

benchmark: setup
	$(BIN)/python -m benchmarks

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/python proto/build.py --check
	$(BIN)/lint-imports

stubs: setup
	$(BIN)/python proto/build.py

setup:
	@PYTHON="$(PYTHON)" sh deploy/setup.sh

clean:
	find src services workers tests -name __pycache__ -prune -exec rm -rf {} +
