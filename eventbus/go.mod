module github.com/skills-fs/skills-fs/eventbus

go 1.26.0
