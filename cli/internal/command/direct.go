package command

import (
	"github.com/spf13/pflag"

	"github.com/skills-fs/skills-fs/cli/assemble"
	"github.com/skills-fs/skills-fs/cli/config"
)

// declareDirect adds a flag for each type of provider that needs no configuration.
func declareDirect(flags *pflag.FlagSet, source *assemble.Source) {
	for _, t := range config.DirectTypes() {
		flags.Var(directFlag{t, source}, t.Name, t.Usage)
	}
}

type directFlag struct {
	of     config.DirectType
	source *assemble.Source
}

func (f directFlag) String() string { return "" }
func (f directFlag) Type() string   { return f.of.Argument }

// Set leaves every refusal for later but one, since pflag would quote the value,
// which may hold a secret.
func (f directFlag) Set(value string) error {
	if value == "" {
		return errEmpty
	}
	f.source.Direct = append(f.source.Direct, assemble.Direct{Type: f.of.Name, Text: value})
	return nil
}
