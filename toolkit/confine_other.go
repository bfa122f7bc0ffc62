//go:build !linux

package toolkit

import (
	"errors"
	"os/exec"
)

func checkLandlock() error { return errors.New("only Linux has Landlock") }

func confined(_, _ []string) starter {
	return func(*exec.Cmd) error { return checkLandlock() }
}
