package config

import (
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	shellsyntax "mvdan.cc/sh/v3/syntax"
)

var directMCP = DirectType{
	Name: "mcp", Argument: "COMMAND|URL", Usage: "serve this MCP server, with no configuration",
	define: func(text string, opts Options) (map[string]any, string, error) {
		if isURL(text) {
			name := "mcp"
			if u, err := url.Parse(text); err == nil {
				name = u.Hostname()
			}
			return map[string]any{"mcp": map[string]any{"url": verbatim(text)}}, name, nil
		}
		argv, env, err := splitCommand(text, opts)
		if err != nil {
			return nil, "", err
		}
		name := serverName(argv)
		for i := range argv {
			argv[i] = verbatim(argv[i])
		}
		return map[string]any{"mcp": map[string]any{"command": argv, "env": env}}, name, nil
	},
}

var errNotOneCommand = errors.New(`this is not one program with its arguments; check its quotes, and write sh -c '...' for a pipe or a redirection`)

// splitCommand reads a command as a shell would, with its quotes, variables and
// leading NAME=value. The variables that it uses join env, where they are masked.
func splitCommand(text string, opts Options) (argv []string, env map[string]string, err error) {
	file, err := shellsyntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil || len(file.Stmts) != 1 {
		return nil, nil, errNotOneCommand
	}
	statement := file.Stmts[0]
	call, ok := statement.Cmd.(*shellsyntax.CallExpr)
	if !ok || statement.Background || statement.Negated || len(statement.Redirs) > 0 {
		return nil, nil, errNotOneCommand
	}
	env = map[string]string{}
	for node := range shellsyntax.Preorder(call) {
		if _, substitutes := node.(*shellsyntax.ProcSubst); substitutes {
			return nil, nil, errNotOneCommand
		}
		if use, ok := node.(*shellsyntax.ParamExp); ok && use.Param != nil {
			if content, set := opts.LookupEnv(use.Param.Value); set {
				env[use.Param.Value] = verbatim(content)
			}
		}
	}
	cfg := &expand.Config{NoUnset: true, Env: expand.FuncEnviron(func(name string) string {
		content, _ := opts.LookupEnv(name)
		return content
	})}
	argv, err = expand.Fields(cfg, call.Args...)
	for _, assignment := range call.Assigns {
		content, failure := expand.Literal(cfg, assignment.Value)
		env[assignment.Name.Value], err = verbatim(content), errors.Join(err, failure)
	}
	if unset, ok := errors.AsType[expand.UnsetParameterError](err); ok {
		return nil, nil, fmt.Errorf("the variable %s is not set; set it, or put it in single quotes", unset.Node.Param.Value)
	} else if err != nil || len(argv) == 0 {
		return nil, nil, errNotOneCommand
	}
	return argv, env, nil
}

var (
	launchers = []string{"npx", "bunx", "uvx", "node", "python", "python3"}
	nameEnd   = regexp.MustCompile(`(.)[@=.].*`) // a version or an extension
)

// serverName is the program, or what a launcher runs. Other arguments may be secret.
func serverName(argv []string) string {
	name := filepath.Base(argv[0])
	rest := slices.DeleteFunc(slices.Clone(argv[1:]), func(word string) bool { return word == "-y" || word == "--yes" || word == "-m" })
	if slices.Contains(launchers, name) && len(rest) > 0 && !strings.HasPrefix(rest[0], "-") {
		name = filepath.Base(rest[0])
	}
	return nameEnd.ReplaceAllString(name, "$1")
}
