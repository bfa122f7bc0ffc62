module github.com/skills-fs/skills-fs/provider-local

go 1.26.0
