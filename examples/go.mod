module github.com/skills-fs/skills-fs/examples

go 1.26.0
