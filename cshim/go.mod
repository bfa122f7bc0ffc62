module github.com/skills-fs/skills-fs/cshim

go 1.26.0
