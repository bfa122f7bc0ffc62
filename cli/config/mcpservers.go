package config

import (
	"cmp"
	"slices"
)

// mcpServer is one member of "mcpServers", the form in which MCP clients keep
// their servers.
type mcpServer struct {
	mcpConfig
	program   []string
	arguments []string
	cwd       string
}

// ofServer lets a key of the mcp provider be one of an mcpServer, by another name if one is given.
func ofServer(k key[mcpConfig], name string) key[mcpServer] {
	return key[mcpServer]{name: cmp.Or(name, k.name), doc: k.doc, schema: k.schema, read: func(s *mcpServer, v value) bool {
		excluded := s.Exclude // it has several names, and none may undo another
		s.Exclude = nil
		ok := k.read(&s.mcpConfig, v)
		s.Exclude = slices.Concat(excluded, s.Exclude)
		return ok
	}}
}

var mcpServerObject = object[mcpServer]{
	noun: "an MCP server",
	keys: []key[mcpServer]{
		field("command", "The program that is the server.", refine(notBlank(argument), func(program string, v value) ([]string, bool) {
			ok := v.dependOn(v.source.dir) && findProgram(&program, v)
			return []string{program}, ok
		}), func(s *mcpServer) *[]string { return &s.program }).insteadOf("url"),
		field("args", "Its arguments.", listOf(argument), func(s *mcpServer) *[]string { return &s.arguments }),
		field("cwd", "The folder that it runs in. Default: this file's.", hostFolder, func(s *mcpServer) *string { return &s.cwd }),
		field("type", "Its transport.", refine(oneOf("stdio", "http", "streamable-http", "streamableHttp", "sse"),
			func(transport string, _ value) (bool, bool) { return transport == "sse", true }),
			func(s *mcpServer) *bool { return &s.SSE }),
		field("disabled", "Whether it is left out.", boolean, func(*mcpServer) *bool { return new(bool) }),
		ofServer(mcpEnv, ""), ofServer(mcpURL, ""), ofServer(mcpHeaders, ""),
		ofServer(mcpInclude, ""), ofServer(mcpInclude, "includeTools").insteadOf("include"),
		ofServer(mcpExclude, ""), ofServer(mcpExclude, "excludeTools"), ofServer(mcpExclude, "disabledTools"),
		mountAtKey[mcpServer](),
	},
	foreign: func(name value) {
		// These say when a client asks its user, which a filesystem never does.
		if !slices.Contains([]string{"autoApprove", "alwaysAllow", "trust", "description"}, name.key) {
			name.warn("the key "+quote(name.key)+" of an MCP server is ignored", "remove it, unless another program reads it")
		}
	},
}

var mcpServersKey = key[loader]{
	name: "mcpServers", doc: "MCP servers as other clients define them, each mounted under its name.",
	schema: mapOf(later(mcpServerObject.schema())).schema,
	read: func(l *loader, v value) bool {
		l.mcpServers = append(l.mcpServers, v)
		return v.is('{', `{"NAME": {"command": "program", "args": ["argument"]}}`)
	},
}

func (l *loader) readMCPServers(first map[string]value) {
	l.bracesOnly = true
	for _, block := range l.mcpServers {
		for name, v := range block.distinctMembers() {
			if disabled, _ := v.member("disabled"); disabled.kind() == 't' {
				continue
			}
			if id, ok := identifier.read(name); ok {
				l.register(first, id, name, v, l.defineMCPServer(id, v))
			}
		}
	}
	l.bracesOnly = false
}

func (l *loader) defineMCPServer(id string, v value) *provider {
	clear(l.expanded)
	var s mcpServer
	if len(mcpServerObject.read(&s, v).failed) > 0 || s.program != nil && s.URL != "" {
		return nil
	}
	if s.program != nil {
		s.Command, s.Dir, s.Env = append(s.program, s.arguments...), cmp.Or(s.cwd, v.source.dir), l.withExpanded(s.Env)
	}
	return mcpProvider.make(s.mcpConfig, v, l.opts.Previous.defined[id])
}
