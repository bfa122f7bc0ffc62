package assemble

import (
	"errors"
	"fmt"

	"github.com/skills-fs/skills-fs/cli/config"
)

// Direct is a provider that is served with no configuration, as by --mcp.
type Direct struct {
	// Type is the name of one of [config.DirectTypes], and Text is its argument.
	Type, Text string
}

var errServiceAlone = errors.New("--base-url and --header work only with --openapi; add that, or remove them")

func (l loader) loadDirect() (*config.Config, error) {
	d := l.Direct[0]
	if len(l.Direct) > 1 || l.File != "" || l.Data != nil {
		return nil, fmt.Errorf(`--%s serves one provider alone; to serve more, put them all under "providers" in a configuration`, d.Type)
	}
	return config.ParseDirect(d.Type, d.Text, l.Dir, l.options)
}
