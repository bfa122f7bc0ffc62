module github.com/skills-fs/skills-fs/provider-http

go 1.26.0

require (
	github.com/cenkalti/backoff/v5 v5.0.3
	github.com/skills-fs/skills-fs/vfs v0.1.0
	github.com/sony/gobreaker/v2 v2.4.0
	github.com/stretchr/testify v1.12.1
	go.uber.org/goleak v1.3.0
)

require go.yaml.in/yaml/v3 v3.0.5 // indirect

replace github.com/skills-fs/skills-fs/vfs => ../vfs
