module github.com/skills-fs/skills-fs/provider-http

go 1.26.0
