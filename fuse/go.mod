module github.com/skills-fs/skills-fs/fuse

go 1.26.0
