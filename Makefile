BIN := .venv/bin
READY := .venv/.installed
# uv selects the interpreter in .python-version, and downloads it if the machine has none.
UV := $(shell command -v uv || echo .venv-uv/bin/uv)
INSTALL := $(UV) pip install --quiet -c constraints.txt

.PHONY: demo test test-gensim test-wheel lint bench constraints

demo: $(READY)
	$(BIN)/graphsec demo

# Two processes, each with a Neo4j of its own. A file's tests stay together, and in order.
test: $(READY)
	OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist loadfile

# The tests that need gensim, whose only build for Python 3.14 is conda-forge's.
test-gensim: .venv-gensim/.installed
	.venv-gensim/bin/python -c 'import gensim'
	.venv-gensim/bin/python -m pytest tests/gensim

# The demo from the built wheel, on the newest Python and outside the checkout.
test-wheel: $(UV)
	UV=$(abspath $(UV)) .ci/check-wheel 3.15

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(READY)
	$(BIN)/python -m benchmarks

# Pin the newest versions that pyproject.toml allows.
constraints: $(UV)
	$(UV) pip compile pyproject.toml --extra dev --universal --upgrade \
		--no-annotate --no-header --quiet -o constraints.txt

$(READY): pyproject.toml constraints.txt .python-version | $(UV)
	$(UV) venv --quiet --clear .venv
	$(INSTALL) --python .venv --compile-bytecode -e '.[dev]'
	touch $@

.venv-gensim/.installed: pyproject.toml constraints.txt .python-version | $(UV)
	micromamba create --quiet --yes --prefix $(abspath $(@D)) --channel conda-forge \
		python=$(shell cat .python-version) gensim
	$(INSTALL) --python $(@D)/bin/python -e '.[dev,gensim]'
	touch $@

.venv-uv/bin/uv:
	python3 -m venv .venv-uv
	.venv-uv/bin/python -m pip install --quiet uv
