PYTHON ?= python3
BIN := .venv/bin
# Rendering needs OpenGL without a screen; the tests also make odd videos with ffmpeg and open pages in Chromium.
SYSTEM := libegl1 libegl-mesa0 libgl1 libgl1-mesa-dri ffmpeg chromium
# Pinned, because the newest PyTorch may be a CUDA build of several GB.
TORCH := torch==2.13.0

.PHONY: demo test lint system

demo: .venv/base
	$(BIN)/doorstep scan examples/porch.mp4 --out demo

test: system .venv/dev
	$(BIN)/pytest

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

system:
	@if command -v apt-get >/dev/null && ! dpkg -s $(SYSTEM) >/dev/null 2>&1; then \
		sudo=$$([ "$$(id -u)" = 0 ] || echo sudo); \
		$$sudo apt-get update && $$sudo apt-get install -y --no-install-recommends $(SYSTEM); \
	fi

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/base: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet -e .
	touch $@

.venv/dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet $(TORCH) -e '.[dev]'
	touch $@
