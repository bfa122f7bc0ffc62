// Package bench measures the kernel mount against its floor and its peers, and
// holds the command that tabulates every module's benchmarks.
//
// A benchmark is named ROW/CONTENDER. The contender "skills-fs" is this product,
// "floor" is the least that any server on the same library can do, and any
// other is a peer. "go run ./cmd/table" prints their ratios.
package bench
