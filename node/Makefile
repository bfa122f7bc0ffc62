VERSION ?= $(shell node -p 'require("./package.json").version')
# Node's own headers, which every official build has. On Debian they are in libnode-dev.
NODE_HEADERS ?= $(shell node -p 'path.resolve(process.execPath, "../../include/node")')
TOOLS := node_modules/.package-lock.json
SOURCES := index.js toolkit.js $(wildcard lib/*)

.PHONY: package native library tarball test lint try-install bench clean

package: native build/types/index.d.ts

native: library build/native/skills-fs.node

$(TOOLS): package.json package-lock.json
	npm ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel error

# install replaces the file instead of writing into it, for a process that has it loaded.
library:
	$(MAKE) -C ../cshim library
	install -C -D ../cshim/build/libgobridge.so build/native/libgobridge.so

# Go's threads call into the addon and never end, so it is never unloaded.
build/native/skills-fs.node: $(wildcard src/*) ../cshim/gobridge.h $(TOOLS) | library
	$(CXX) -std=c++17 -O2 -Wall -Wextra -fPIC -shared -s \
		-DNAPI_VERSION=8 -DNAPI_CPP_EXCEPTIONS -DNODE_API_SWALLOW_UNTHROWABLE_EXCEPTIONS \
		-I ../cshim -isystem '$(NODE_HEADERS)' -isystem node_modules/node-addon-api \
		$(wildcard src/*.cc) -o $@ -L build/native -lgobridge \
		-static-libstdc++ -static-libgcc -Wl,--version-script,src/exports.map,--gc-sections,-z,nodelete,-rpath,'$$ORIGIN'

build/types/index.d.ts: $(SOURCES) tsconfig.json $(TOOLS)
	rm -rf build/types
	node_modules/.bin/tsc --noEmitOnError

lint: build/types/index.d.ts

test: package
	node --test test/*.test.js

tarball: package
	scripts/tarball '$(VERSION)'

try-install: package
	scripts/try-install

bench: native
	@node scripts/bench.js

clean:
	rm -rf build node_modules
