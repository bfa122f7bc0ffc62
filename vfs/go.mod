module github.com/skills-fs/skills-fs/vfs

go 1.26.0
