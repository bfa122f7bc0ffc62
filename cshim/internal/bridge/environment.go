package bridge

import (
	"os"
	"slices"
	"strings"
)

// ReadsEnvironment reports whether an operation may expand a variable or start a program.
func ReadsEnvironment(target Handle, op string) bool {
	return target == 0 || op == "reload" || op == "mount"
}

// AdoptEnvironment brings Go's copy of the environment, which was made when the
// library was loaded, up to date with the host's. Go writes each change back to C,
// so only what differs is touched.
func AdoptEnvironment(variables []string) {
	current := map[string]string{}
	for _, variable := range slices.Backward(variables) { // the first of a name counts
		name, value, _ := strings.Cut(variable, "=")
		current[name] = value
	}
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		if _, kept := current[name]; !kept {
			_ = os.Unsetenv(name) // it cannot fail on Unix
		}
	}
	for name, value := range current {
		if old, set := os.LookupEnv(name); !set || old != value {
			_ = os.Setenv(name, value) // a name that it refuses cannot be looked up either
		}
	}
}
