module github.com/skills-fs/skills-fs/radix

go 1.26.0
