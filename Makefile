# Tools that are missing go into .tools; see scripts/setup.
export PATH := $(CURDIR)/.tools/bin:$(CURDIR)/.tools/rust/bin:$(CURDIR)/node_modules/.bin:$(PATH)
export PLAYWRIGHT_BROWSERS_PATH := $(CURDIR)/.tools/browsers
PORT ?= 4173
# `make PROFILE=quick` rebuilds the engine faster.
PROFILE ?= release
CARGO_TARGET_DIR ?= target

.PHONY: run dev build test browsers lint conformance bench wasm engine

run: build
	vite preview www --port $(PORT) --strictPort

dev: export PROFILE = quick
dev: engine
	vite www --port $(PORT) --strictPort

build: wasm
	vite build www

test: build
	scripts/setup browser
	cargo test --locked
	playwright test --config playwright-tests

browsers: build
	xvfb-run --auto-servernum node --test playwright-tests/browsers.mjs

lint: wasm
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

# The engine, and the TypeScript types of what it is sent and sends back.
wasm: engine
	TS_RS_EXPORT_DIR=$(CURDIR)/www/src/generated cargo test --locked --quiet --lib --features typescript export_bindings

engine:
	scripts/setup page
	cargo build --locked --package edgecase-web --target wasm32-unknown-unknown --profile $(PROFILE)
	wasm-bindgen --target web --remove-name-section --out-dir www/src/generated/wasm \
		$(CARGO_TARGET_DIR)/wasm32-unknown-unknown/$(PROFILE)/edgecase_web.wasm
