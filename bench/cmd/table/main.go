// Command table runs the workspace's benchmarks and prints one Markdown table,
// with each row of skills-fs beside its floor and its peers from the same run.
package main

import (
	"bytes"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
)

func main() {
	rounds := flag.Int("rounds", 3, "how often to run everything; the median counts")
	each := flag.String("time", "300ms", "how long to run each benchmark in a round")
	pattern := flag.String("rows", ".", "the benchmarks to run, as for go test -bench")
	flag.Parse()
	packages := flag.Args()
	if len(packages) == 0 {
		packages = []string{"work"}
	}
	// Whole rounds, not -count, so that a slow minute falls on every contender.
	var output bytes.Buffer
	for round := range *rounds {
		fmt.Fprintf(os.Stderr, "round %d of %d\n", round+1, *rounds)
		cmd := exec.Command("go", append([]string{"test", "-run", "^$", "-bench", *pattern, "-benchtime", *each, "-timeout", "1h"}, packages...)...)
		cmd.Stdout, cmd.Stderr = &output, os.Stderr
		if err := cmd.Run(); err != nil {
			log.Fatalf("%s\n%v", &output, err)
		}
	}
	fmt.Print(tabulate(output.String()))
}
