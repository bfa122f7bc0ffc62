//go:build !unix

package toolkit

import (
	"os"
	"os/exec"
)

// There are no process groups here, so only the program itself is ended.
func ownGroup(*exec.Cmd) {}

func killGroup(leader *os.Process) error { return leader.Kill() }

func exitStatus(state *os.ProcessState) int { return state.ExitCode() }
