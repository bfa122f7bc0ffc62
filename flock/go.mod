module github.com/skills-fs/skills-fs/flock

go 1.26.0
