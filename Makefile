# Tools that are missing go into .tools; see scripts/setup.
export PATH := $(CURDIR)/.tools/bin:$(CURDIR)/.tools/rust/bin:$(CURDIR)/node_modules/.bin:$(PATH)
export PLAYWRIGHT_BROWSERS_PATH := $(CURDIR)/.tools/browsers
PORT ?= 4173

.PHONY: run build test lint conformance bench wasm engine-small engine-fast

run: build
	vite preview www --port $(PORT) --strictPort

build: wasm
	vite build www

test: build
	scripts/setup browser
	cargo test --locked
	playwright test --config playwright-tests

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

# The engines of the page, and the TypeScript types of what they are sent and send back.
wasm:
	scripts/setup page
	$(MAKE) -j2 engine-small engine-fast
	TS_RS_EXPORT_DIR=$(CURDIR)/www/src/generated cargo test --locked --quiet --lib --features typescript export_bindings

# `make PROFILE=quick` rebuilds both faster.
engine-small: PROFILE ?= small
engine-fast: PROFILE ?= release
engine-small engine-fast:
	wasm-pack --log-level warn build web --profile $(PROFILE) --mode no-install --target web --no-pack --no-opt \
		--out-dir ../www/src/generated/$(@:engine-%=%)
