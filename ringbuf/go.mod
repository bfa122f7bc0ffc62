module github.com/skills-fs/skills-fs/ringbuf

go 1.26.0
