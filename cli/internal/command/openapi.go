package command

import (
	"github.com/spf13/pflag"

	"github.com/skills-fs/skills-fs/cli/config"
)

// declareService adds the flags that go with --openapi.
func declareService(flags *pflag.FlagSet, service *config.Service) {
	textFlag(flags, &service.BaseURL, "base-url", "URL", "where the --openapi service is (default: the document's first server)")
	flags.Var(lines{&service.Headers}, "header", "send this 'NAME: VALUE' to the --openapi service; may be repeated")
}

// lines refuses nothing, since pflag would quote a value that may be secret.
type lines struct{ to *[]string }

func (l lines) String() string { return "" }
func (l lines) Type() string   { return "HEADER" }

func (l lines) Set(value string) error {
	*l.to = append(*l.to, value)
	return nil
}
