//go:build !unix

package providermcp

import "os/exec"

// group is the server alone. What it starts ends when its input does.
type group struct{ cmd *exec.Cmd }

func startInGroup(cmd *exec.Cmd) (*group, error) { return &group{cmd}, cmd.Start() }

func (g *group) terminate() { g.kill() }
func (g *group) kill()      { _ = g.cmd.Process.Kill() }
func (g *group) release()   {}
