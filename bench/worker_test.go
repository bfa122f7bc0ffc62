//go:build linux

package bench

import (
	"encoding/json"
	"errors"
	"os/exec"
	"testing"
)

// worker is a driver in another language, which does the repeating itself. It
// gets a line of JSON with the jobs and n, and answers with one. That has
// the reply only the first time, as sending it would count as work.
func worker(st *stage, cmd *exec.Cmd) runner {
	p := start(st, cmd)
	return func(_ testing.TB, jobs [][]step) func(int) ([]byte, error) {
		runs := 0
		return func(n int) ([]byte, error) {
			runs++
			var answer struct{ Reply, Error string }
			must(0, json.NewEncoder(p.in).Encode(map[string]any{"jobs": jobs, "n": n, "query": needle, "verbose": runs == 1}))
			must(0, json.Unmarshal(must(p.out.ReadBytes('\n')), &answer))
			if answer.Error != "" {
				return nil, errors.New(answer.Error)
			}
			return []byte(answer.Reply), nil
		}
	}
}
