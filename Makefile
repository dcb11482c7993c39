VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)

# TAGS=nowhatsapp leaves out WhatsApp, and with it all GPL code.
TAGS ?=
BUILD = CGO_ENABLED=0 go build -trimpath -tags '$(TAGS)' -ldflags '-s -w -X main.version=$(VERSION)'

.PHONY: build run test lint install dist

build:
	$(BUILD) -o bin/openclaw ./cmd/openclaw

run: build
	bin/openclaw gateway

PREFIX ?= $(if $(filter 0,$(shell id -u)),/usr/local,$(HOME)/.local)
# Not every shell expands the ~ in PREFIX=~/x.
BINDIR = $(if $(filter ~ ~/%,$(firstword $(PREFIX))),$(HOME)$(patsubst ~%,%,$(PREFIX)),$(PREFIX))/bin

install: build
	mkdir -p "$(DESTDIR)$(BINDIR)"
	install -m 755 bin/openclaw "$(DESTDIR)$(BINDIR)/openclaw"
	@[ -n "$(DESTDIR)" ] || [ "$$(command -v openclaw)" = "$(BINDIR)/openclaw" ] || echo "Put $(BINDIR) first on your PATH: 'openclaw' does not run this copy yet."
	@echo "Next: openclaw onboard"

PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
comma := ,
# The modules that a binary links, as "path@version folder".
MODULES = CGO_ENABLED=0 go list -deps -tags '$(TAGS)' -f '{{with .Module}}{{if not .Main}}{{.Path}}@{{.Version}} {{.Dir}}{{end}}{{end}}' ./cmd/openclaw | sort -u

dist:
	@set -e; stage=$$(mktemp -d); trap 'rm -rf "$$stage"' EXIT; mkdir -p dist; \
	for platform in $(subst $(comma), ,$(PLATFORMS)); do \
		export GOOS=$${platform%/*} GOARCH=$${platform#*/}; \
		name=openclaw_$(VERSION)_$${GOOS}_$$GOARCH; to=$$stage/$$name; echo "dist/$$name.tar.gz"; \
		$(BUILD) -o "$$to/openclaw" ./cmd/openclaw; \
		cp -R LICENSE $(wildcard README.md CHANGELOG.md) docs "$$to"; \
		{ $(MODULES); echo "go@$$(go env GOVERSION) $$(go env GOROOT)"; } | while read -r module folder; do \
			mkdir -p "$$to/licenses/$$module"; \
			find "$$folder/" -maxdepth 1 -type f \( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' -o -iname 'patents*' \) \
				! -name '*.go' -exec install -m 644 {} "$$to/licenses/$$module/" \; ; \
			[ -n "$$(ls "$$to/licenses/$$module")" ] || echo "warning: $$module has no licence file" >&2; \
		done; \
		{ echo "openclaw $(VERSION). Its own code is under LICENSE. licenses/ names each module linked into it, with its terms."; \
		  if ls "$$to"/licenses/go.mau.fi/libsignal@* >/dev/null 2>&1; then \
			echo "This binary links go.mau.fi/libsignal for WhatsApp, so as a whole it is under the GPL-3.0, whose text is in"; \
			echo "licenses/go.mau.fi/. Whoever passes it on must also offer its source: see docs/install.md."; \
		  fi; } > "$$to/NOTICE"; \
		(cd "$$to" && COPYFILE_DISABLE=1 tar -czf - *) > "dist/$$name.tar.gz"; \
	done
	cd dist && $$(command -v sha256sum || echo shasum -a 256) openclaw_$(VERSION)_*.tar.gz > checksums.txt

# The race detector needs a C compiler, so a machine with only Go tests without it.
RACE ?= $(shell [ "$$(go env CGO_ENABLED)" = 1 ] && command -v "$$(go env CC)" >/dev/null && echo -race)

# The browser tests run from their own folder, where go test shows a skip. Their flags are the binary's, to share its build cache.
test:
	go test $(RACE) $$(go list ./... | grep -v /tools/browser$$)
	cd tools/browser && CGO_ENABLED=0 go test -trimpath

lint:
	go vet ./...
	golangci-lint run ./...

# OpenClaw's own clients against our gateway, with no network. It needs Linux, npm, tmux and ip.
# OPENCLAW_INTEROP_DIRS lists folders in which npm has installed openclaw; by default two are made in the cache.
INTEROP_CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/openclaw-go/interop
OPENCLAW_INTEROP_DIRS ?= $(INTEROP_CACHE)/2026.6.35 $(INTEROP_CACHE)/2026.9.6

.PHONY: test-interop
test-interop: $(OPENCLAW_INTEROP_DIRS:%=%/node_modules/.bin/openclaw)
	go mod download
	OPENCLAW_INTEROP_DIRS='$(OPENCLAW_INTEROP_DIRS)' unshare -rn sh -c 'ip link set lo up && go test -tags interop -count=1 $(TESTFLAGS) ./tools/interop'

$(INTEROP_CACHE)/%/node_modules/.bin/openclaw:
	npm install --prefix $(INTEROP_CACHE)/$* --no-audit --no-fund --ignore-scripts openclaw@$* node@24
	npm rebuild --prefix $(INTEROP_CACHE)/$* node

# Markdown tables of speed and scale: see docs/performance.md. BENCH takes flags and the names of tables.
# OPENCLAW_ORIGINAL is the original's program, to measure in the same run, which then has no network but loopback.
# That run is not as root, since ngIRCd would then change to a user that the namespace lacks.
BENCH_RUN = bin/bench -original "$(OPENCLAW_ORIGINAL)" $(BENCH)

.PHONY: bench
bench: build
	CGO_ENABLED=0 go build -trimpath -ldflags '-s -w' -o bin/ ./tools/bench ./tools/bench/floor
	$(if $(OPENCLAW_ORIGINAL),unshare -n --map-user=65534 --map-group=65534 --keep-caps sh -c 'ip link set lo up && $(BENCH_RUN)',$(BENCH_RUN))
