# Every target does its own set-up, in .venv. They need only Rust and Python 3.10 or later.

PYTHON ?= python3
BIN := .venv/bin
WHEELS := target/wheels
SOURCES := Cargo.toml Cargo.lock pyproject.toml $(shell find src python -type f -not -name '*.pyc')
PYTEST := PATH="$(CURDIR)/$(BIN):$$PATH" $(BIN)/pytest
# The manual's and the browser's pages follow the Rust tests, so that the two lanes of `make test` end together.
PAGE_TESTS := tests/python/test_docs.py tests/browser
# What stubtest cannot check in .venv: the learners' adapters, an alias for type checkers alone, and a cached function.
NOT_AT_RUN_TIME := _cluster minari ray sb3 train.on_ray _shared.RulesLike \
	jax._base.register_serialization_state jax._calls.register
# The Rust tests use the wheel's build of the dependencies, and build our crates as the dev profile does.
CRATES := asteroids-rl $(addprefix asteroids-rl-,engine sim arena ui)
CHECKED := opt-level=1 codegen-units=16 debug-assertions=true overflow-checks=true
# The tests that lean on JAX's own machinery.
ON_THE_OLDEST_JAX := Classic or Duel or one_native_call or other_devices or malformed or gradient

.PHONY: train test test-rust test-python test-pages lint docs oldest integrations bench budget write-budget wheel dist player

## Trains an agent for five minutes. ARGS go to `asteroids train`.
train: .venv/with-train
	$(BIN)/asteroids train $(ARGS)

## Everything but the integrations. Tests that lack a display, ffmpeg or a browser say that they were left out.
test: .venv/with-dev
	$(MAKE) --jobs 2 test-python test-rust test-pages

test-rust:
	MAKEFLAGS= cargo test --quiet --locked --release --workspace \
		$(foreach crate,$(CRATES),$(CHECKED:%=--config profile.release.package.$(crate).%))

test-python: .venv/with-dev
	$(PYTEST) tests/python tests/installed tests/window replays --ignore tests/python/test_docs.py

test-pages: .venv/with-dev
	$(PYTEST) $(PAGE_TESTS)

lint: .venv/with-dev
	cargo fmt --all --check
	PYO3_PYTHON="$(CURDIR)/$(BIN)/python" cargo clippy --locked --workspace --all-targets --all-features -- -D warnings
	.ci/bare/check
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	printf 'asteroids_rl.%s\n' $(NOT_AT_RUN_TIME) | $(BIN)/python -m mypy.stubtest asteroids_rl \
		--mypy-config-file pyproject.toml --allowlist /dev/stdin --ignore-unused-allowlist

## Builds the manual as a site in target/site, and fails on a broken link or anchor.
docs: .venv/with-docs
	$(BIN)/python docs/site/build.py

## A short part of the tests, on the oldest versions that pyproject.toml allows. Then pytest 6, which
## loads the plugin too, must still run. The oldest NumPy needs Python 3.12 or earlier.
oldest: $(BIN)/uv .venv/installed
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv-oldest
	$(BIN)/uv pip install --quiet --python .venv-oldest --resolution lowest-direct \
		--requirements pyproject.toml --extra train --extra tensorboard --extra bench --extra pettingzoo 'pytest>=7' $(WHEELS)/*.whl
	.venv-oldest/bin/pytest replays tests/oldest $(patsubst %,tests/python/test_%.py,env vector players_pettingzoo pytest_plugin)
	.venv-oldest/bin/pytest tests/python/test_jax.py -k '$(ON_THE_OLDEST_JAX)'
	$(BIN)/uv pip install --quiet --python .venv-oldest 'pytest==6.2.5'
	.venv-oldest/bin/pytest tests/oldest/test_any_pytest.py

## Stable-Baselines3, SuperSuit, TorchRL, RLlib, Ray, Minari and d3rlpy, for real: about 5 GB, in a venv of their own.
## RLlib holds Gymnasium at 1.2.2, so the env's tests run there too.
## Ray's workers would run at a low priority, and starve beside any other work.
## Rejax, gymnax and JaxMARL have another venv.
integrations: .venv-learners/installed .venv-jax/installed
	.venv-jax/bin/pytest tests/jax_learners
	RAY_worker_niceness=0 .venv-learners/bin/pytest tests/integrations $(patsubst %,tests/python/test_%.py,env vector info tasks snapshots recording)

.venv-learners/installed: $(BIN)/uv .venv/installed $(wildcard tests/integrations/*.txt)
	$(BIN)/uv venv --quiet --allow-existing --python $(BIN)/python .venv-learners
	echo triton | $(BIN)/uv pip install --quiet --python .venv-learners --excludes /dev/stdin \
		--overrides tests/integrations/overrides.txt \
		--requirements tests/integrations/requirements.txt --reinstall-package asteroids-rl $(WHEELS)/*.whl
	touch $@

.venv-jax/installed: $(BIN)/uv .venv/installed tests/jax_learners/requirements.txt
	$(BIN)/uv venv --quiet --allow-existing --python $(BIN)/python .venv-jax
	$(BIN)/uv pip install --quiet --python .venv-jax \
		--requirements tests/jax_learners/requirements.txt --reinstall-package asteroids-rl $(WHEELS)/*.whl
	touch $@

## ARGS go to `asteroids bench`.
bench: .venv/with-bench
	$(BIN)/asteroids bench $(ARGS)

## Fails if a benchmark takes 2% more instructions than benches/budget.json allows. It needs Valgrind and AVX2.
budget: .venv/with-dev
	$(BIN)/python benches/budget.py

write-budget: .venv/with-dev
	$(BIN)/python benches/budget.py --write

wheel: .venv/installed

## Puts an sdist in dist/, and a wheel built from it that installs on any Linux with glibc 2.28. Zig links it against that version.
dist: $(BIN)/maturin
	$(BIN)/pip install --quiet ziglang
	PATH="$(CURDIR)/$(BIN):$$PATH" maturin build --release --sdist --zig --compatibility manylinux_2_28 --out dist

## Builds the browser's player again. CI fails until this has followed a change to the engine or the scenes.
player:
	.ci/player

$(BIN)/uv: | $(BIN)/maturin
	$(BIN)/pip install --quiet uv

$(BIN)/maturin:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet maturin

.venv/installed: $(BIN)/maturin $(SOURCES)
	rm -rf $(WHEELS)
	$(BIN)/maturin build --release --interpreter $(BIN)/python
	$(BIN)/pip install --quiet --force-reinstall --no-deps $(WHEELS)/*.whl
	touch $@

.venv/with-%: .venv/installed
	$(BIN)/pip install --quiet "$$(echo $(WHEELS)/*.whl)[$*]"
	touch $@
