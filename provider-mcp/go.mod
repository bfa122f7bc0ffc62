module github.com/skills-fs/skills-fs/provider-mcp

go 1.26.0
