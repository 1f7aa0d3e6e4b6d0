# Tools that are missing go into .tools; see scripts/setup.
export PATH := $(CURDIR)/.tools/bin:$(CURDIR)/.tools/rust/bin:$(CURDIR)/node_modules/.bin:$(PATH)
export PLAYWRIGHT_BROWSERS_PATH := $(CURDIR)/.tools/browsers
PORT ?= 4173
# `make PROFILE=quick` rebuilds the engine faster.
PROFILE ?= page

.PHONY: run dev build test browsers lint conformance bench types engine

run: build
	vite preview www --port $(PORT) --strictPort

dev: export PROFILE = quick
dev: engine
	vite www --port $(PORT) --strictPort

build: engine
	vite build www --logLevel warn

test: build
	scripts/setup browser
	cargo test --locked
	playwright test --config playwright-tests

browsers: build
	xvfb-run --auto-servernum node --test playwright-tests/browsers.mjs

lint: types
	cargo fmt --all --check
	cargo clippy --locked --workspace --all-targets --all-features -- -D warnings
	biome ci
	tsc -p www

conformance:
	cargo build --locked --release
	python3 conformance/run.py

bench: build
	scripts/setup browser
	cargo build --locked --release
	python3 conformance/bench.py

# What the engine is sent and sends back, for `tsc`.
types: engine
	TS_RS_EXPORT_DIR=$(CURDIR)/www/src/generated cargo test --locked --quiet --lib --features typescript export_bindings

engine:
	@scripts/engine $(PROFILE)
