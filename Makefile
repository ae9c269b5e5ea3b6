PYTHON ?= python3
BIN := .venv/bin
# Rendering needs OpenGL without a screen; the tests also make odd videos with ffmpeg, open pages in Chromium,
# send alerts to mosquitto, and see with strace what Doorstep connects to.
SYSTEM := libegl1 libegl-mesa0 libgl1 libgl1-mesa-dri ffmpeg chromium mosquitto openssl strace curl
# Pinned, because the newest PyTorch may be a CUDA build of several GB.
TORCH := torch==2.13.0

.PHONY: demo test lint system

demo: .venv/base
	$(BIN)/doorstep scan examples/porch.mp4 --out demo

test: system .tools/bin/mediamtx .venv/dev
	$(BIN)/pytest -n 2 --dist loadfile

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

# The tests' RTSP camera. Debian has no package of it.
.tools/bin/mediamtx:
	@if command -v mediamtx >/dev/null; then :; \
	elif command -v micromamba >/dev/null; then micromamba create -y -q -p "$(CURDIR)/.tools" -c conda-forge mediamtx=1.17; \
	else echo "The live-camera tests need mediamtx on PATH, or micromamba to install it."; fi

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/base: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet -e .
	touch $@

.venv/dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet $(TORCH) -e '.[dev]'
	touch $@
