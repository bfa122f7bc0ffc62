module github.com/skills-fs/skills-fs/skillgen

go 1.26.0
