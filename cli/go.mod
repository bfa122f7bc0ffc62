module github.com/skills-fs/skills-fs/cli

go 1.26.0
