module github.com/skills-fs/skills-fs/radix

go 1.26.0

require (
	github.com/hashicorp/go-immutable-radix/v2 v2.1.0
	github.com/stretchr/testify v1.12.1
	pgregory.net/rapid v1.3.0
)

require (
	github.com/hashicorp/golang-lru/v2 v2.0.7 // indirect
	go.yaml.in/yaml/v3 v3.0.6 // indirect
)
