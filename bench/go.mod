module github.com/skills-fs/skills-fs/bench

go 1.26.0
