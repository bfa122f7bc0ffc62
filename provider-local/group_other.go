//go:build !unix

package providerlocal

import (
	"os"
	"os/exec"
)

// There are no process groups here, so only the program itself is killed.

func leadGroup(*exec.Cmd) {}

func killGroup(leader *os.Process) { _ = leader.Kill() }
