// Command table runs the benchmarks, from the root of the repository, and prints
// their results and the targets as Markdown.
package main

import (
	"bytes"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// suites are the modules that have benchmarks with a floor or a peer, and their names.
var suites = [][2]string{
	{"bench", "."},
	{"vfs", "Growth"},
	{"ringbuf", "AgainstChannel"},
	{"eventbus", "AmongBystanders"},
	{"provider-http", "AgainstBareClient"},
	{"provider-openapi", "Load"},
	{"cluster", "Shared"},
}

// bindings print the same lines from "make bench".
var bindings = []string{"py", "node"}

const rawPath = "build/bench.txt"

func main() {
	each := flag.String("time", "1s", "how long the contenders of a row take turns")
	rows := flag.String("rows", "", "run only these rows of module bench, as for go test -bench")
	from := flag.String("from", "", "run nothing, and read the results from this file, such as "+rawPath)
	flag.Parse()
	log.SetFlags(0)
	var output []byte
	var err error
	if *from != "" {
		output, err = os.ReadFile(*from)
	} else {
		output, err = run(*rows, *each)
	}
	results := parse(string(output))
	fmt.Print(matrix(results), others(results), verdicts(results, *rows == ""))
	if err != nil {
		log.Fatal(err)
	}
}

// run goes on after a failure, so that one row does not cost all the others.
func run(rows, each string) ([]byte, error) {
	var output bytes.Buffer
	var failed []string
	chosen := suites
	if rows != "" {
		chosen = [][2]string{{"bench", rows}}
	}
	do := func(name string, cmd *exec.Cmd) {
		cmd.Stdout, cmd.Stderr = io.MultiWriter(&output, os.Stderr), os.Stderr
		if cmd.Run() != nil {
			failed = append(failed, name)
		}
	}
	for _, suite := range chosen {
		do(suite[0], exec.Command("go", "test", "-run", "^$", "-bench", suite[1], "-benchtime", each, "-timeout", "30m", "./"+suite[0]))
	}
	for _, binding := range bindings {
		if rows == "" {
			do(binding, exec.Command("make", "--silent", "-C", binding, "bench"))
		}
	}
	err := os.MkdirAll(filepath.Dir(rawPath), 0o755)
	if err == nil {
		err = os.WriteFile(rawPath, output.Bytes(), 0o644)
	}
	if failed != nil {
		err = fmt.Errorf("benchmarks failed in %s; see %s", strings.Join(failed, ", "), rawPath)
	}
	return output.Bytes(), err
}
