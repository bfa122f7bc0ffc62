.PHONY: library clean

# Go knows what is out of date, but not whether -o is: it rewrites the file each
# time. The move keeps that from a process that has the old one loaded.
library:
	CGO_ENABLED=1 GOWORK=off go build -buildmode=c-shared -trimpath -buildvcs=false \
		-ldflags='-s -w -extldflags=-Wl,-soname,libgobridge.so' -o build/$$$$/libgobridge.so . && \
		mv build/$$$$/libgobridge.so build/ && rm -r build/$$$$

clean:
	rm -rf build
