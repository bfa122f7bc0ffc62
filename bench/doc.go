// Package bench measures every feature through every interface, beside its floor
// and its peers. "go run ./bench/cmd/table" runs it and prints the tables.
//
// features_test.go describes each feature once, as steps. Each interface has a file
// with its driver, which performs steps, and with its floor: the least that any
// server on the same library can do. Contenders take short turns (race_test.go),
// and a row reports our time, and as "x-NAME" our rate as a multiple of NAME's.
//
// With BENCH_PROFILES set to a folder, each server leaves a CPU profile there.
package bench
