# Needs only Python 3.11 or later, git and make. Everything is installed inside this folder.
PYTHON ?= python3
UV := .tools/bin/uv
BIN := .venv/bin
export PATH := $(CURDIR)/$(BIN):$(PATH)
# Makes the "python3" kernel this environment's, even if the user has one of that name.
export JUPYTER_PREFER_ENV_PATH := 1

.PHONY: setup lab demo test test-all lint bench docs screenshots

setup: .venv/.synced

$(UV):
	$(PYTHON) -m venv .tools
	.tools/bin/pip install --quiet --disable-pip-version-check uv

.venv/.synced: $(UV) pyproject.toml uv.lock
	$(UV) sync --frozen --all-extras --all-groups --compile-bytecode --python .tools/bin/python
	touch $@

lab: setup
	AUTORESEARCH_REPO="$(CURDIR)/examples/shop" $(BIN)/autoresearch-nb lab . $(LAB_ARGS)

demo: setup
	mkdir -p build
	$(BIN)/papermill notebooks/probe.ipynb build/demo.ipynb --no-progress-bar --log-level WARNING --stdout-file build/demo.txt \
		-p topic "Retry failed webhook deliveries with backoff" -p repo examples/shop \
		-p brief examples/brief.md -p mode autonomous 2>build/demo.log || { cat build/demo.log; exit 1; }
	@echo "The executed notebook is build/demo.ipynb."
	@cat build/demo.txt

# Compiled first, or each process that a test starts may do that again.
PYTEST := $(BIN)/python -m compileall -q autoresearch_nb && $(BIN)/pytest -n auto --dist worksteal

test: setup
	$(PYTEST) -m "not (browser or faults or real_model or slow)"

test-all: setup
	$(PYTEST)

# It fails on a dead link or anchor, a public name with no description, or a page that the README does not list.
docs: setup
	$(BIN)/sphinx-build -q -E -W -c docs/_site -d build/doctrees docs build/docs
	@echo "The manual is build/docs/index.html."

# Takes the pictures in docs/images again. It needs Chromium.
screenshots: setup
	$(BIN)/pytest tests/browser/screenshots.py

bench: setup
	$(BIN)/python -m benchmarks $(DATA)

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
