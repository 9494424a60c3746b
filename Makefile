# Each target installs what it lacks, and leaves the program at .venv/bin/standwatch.
PYTHON ?= $(shell command -v python$$(cat .python-version) || echo python3)
BIN := .venv/bin
# Tests start the program hundreds of times, and each start would compile all that it imports.
unexport PYTHONDONTWRITEBYTECODE
LIVE := $(shell find tests -name 'test_*_live.py' | sort)

.PHONY: demo install test test-box lint constraints

demo: install
	$(BIN)/standwatch demo

install: .venv/yolo.installed

# A live camera does not wait for a busy machine, so those tests run alone.
test: .venv/dev.installed
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile --ignore-glob '*_live.py'
	$(BIN)/pytest $(LIVE)

# As in NVIDIA's images: the system's Python and gst-python, NumPy 1.26, and no PyTorch.
test-box: .venv/box/installed
	.venv/box/bin/python -m pytest tests/risk tests/pipelines/deepstream/test_recordings.py \
		tests/pipelines/deepstream/test_wall.py

lint: .venv/dev.installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# Run it after changing a dependency in pyproject.toml.
constraints: .venv/dev.installed
	$(BIN)/uv pip compile pyproject.toml --extra dev --universal --python-version 3.10 \
		--upgrade --no-header --no-annotate --quiet --output-file constraints.txt

.venv/box/installed: pyproject.toml docker/constraints.txt scripts/system-packages
	scripts/system-packages dev
	/usr/bin/python3 -m venv --system-site-packages $(@D)
	$(@D)/bin/pip install --no-compile --constraint docker/constraints.txt --editable . \
		hypothesis mujoco onnx pytest scipy
	touch $@

# Tests import little of what they install, and compiling all of it takes a minute.
.venv/dev.installed: PIP_FLAGS = --no-compile
.venv/%.installed: pyproject.toml constraints.txt scripts/system-packages
	scripts/system-packages $*
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install $(PIP_FLAGS) --constraint constraints.txt --editable '.[$*]'
	touch $@
