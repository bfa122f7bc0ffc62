//go:build linux

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"
)

func output(t *testing.T, program string, args ...string) string {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), program, args...).CombinedOutput()
	require.NoError(t, err, "%s", out)
	return string(out)
}

func TestProgramsInC(t *testing.T) {
	if _, err := exec.LookPath("make"); testing.Short() || err != nil && os.Getenv("CI") != "true" {
		t.Skip("it builds the library with make")
	}
	output(t, "make", "library")
	library, err := filepath.Abs("build")
	require.NoError(t, err)
	readme, err := os.ReadFile("README.md")
	require.NoError(t, err)
	example := filepath.Join(t.TempDir(), "example.c")
	require.NoError(t, os.WriteFile(example, regexp.MustCompile("(?s)```c\n(.*?)```").FindSubmatch(readme)[1], 0o600))

	for source, want := range map[string]string{example: "world", "testdata/boundary.c": "checked"} {
		program := filepath.Join(t.TempDir(), "program")
		output(t, "cc", "-Wall", "-Wextra", "-Werror", "-pthread", "-I.", source, "-L"+library, "-lgobridge", "-Wl,-rpath,"+library, "-o", program)
		require.Equal(t, want, output(t, program))
	}
}
