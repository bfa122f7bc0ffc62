package config

import (
	"time"

	providermcp "github.com/skills-fs/skills-fs/provider-mcp"
	"github.com/skills-fs/skills-fs/vfs"
)

type mcpConfig = providermcp.Config

var _ Starter = (*providermcp.Provider)(nil)

func init() { providerTypes = append(providerTypes, mcpProvider) }

var mcpProvider = providerType[mcpConfig]{
	bringsMounts: true,
	keys: []key[mcpConfig]{
		nested("mcp", "An MCP server: a program with its environment, or a URL with its headers.",
			key[mcpConfig]{
				name: "command", doc: "The program that is the server, and its arguments.",
				schema: listOf(argument).with("minItems", 1).schema, excludes: "url",
				read: func(c *mcpConfig, v value) bool {
					var program commandConfig
					ok := readCommand(&program, v)
					c.Command, c.Dir = program.Argv, program.Dir
					return ok
				},
			}, mcpEnv, mcpURL, mcpHeaders),
		mcpInclude, mcpExclude,
		field("timeout", `The deadline of one call. Default "60s".`, duration,
			func(c *mcpConfig) *time.Duration { return &c.Timeout }),
	},
	complete: func(c *mcpConfig, l *loader) {
		if c.Command != nil {
			c.Env = l.withExpanded(c.Env)
		}
	},
	build:  func(c mcpConfig) (vfs.Provider, error) { return providermcp.New(c) },
	direct: &directMCP,
}

var (
	mcpEnv = field("env", "Variables to add to the program's environment.", environment,
		func(c *mcpConfig) *map[string]string { return &c.Env })
	mcpURL = field("url", "The server's streamable HTTP endpoint.", endpoint,
		func(c *mcpConfig) *string { return &c.URL })
	mcpHeaders = field("headers", "Headers sent with each request.", headers,
		func(c *mcpConfig) *map[string]string { return &c.Headers })
	mcpInclude = field("include", "Patterns of the tools to mount. Default: all.", selection,
		func(c *mcpConfig) *[]string { return &c.Include })
	mcpExclude = field("exclude", "Patterns of the tools to leave out.", selection,
		func(c *mcpConfig) *[]string { return &c.Exclude })
)

// selection is never nil, so that an empty list selects nothing.
var selection = refine(listOf(word), func(patterns []string, _ value) ([]string, bool) {
	return append([]string{}, patterns...), true
})
