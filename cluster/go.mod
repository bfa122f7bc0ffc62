module github.com/skills-fs/skills-fs/cluster

go 1.26.0

require (
	github.com/nats-io/jwt/v2 v2.8.3
	github.com/nats-io/nats.go v1.56.0
	github.com/nats-io/nkeys v0.4.17
	github.com/nats-io/nuid v1.0.1
	github.com/skills-fs/skills-fs/eventbus v0.1.0
	github.com/skills-fs/skills-fs/flock v0.1.0
	github.com/skills-fs/skills-fs/provider-http v0.1.0
	github.com/skills-fs/skills-fs/ringbuf v0.1.0
	github.com/skills-fs/skills-fs/vfs v0.1.0
	github.com/stretchr/testify v1.12.1
	go.uber.org/goleak v1.3.0
	golang.org/x/sync v0.25.0
	pgregory.net/rapid v1.3.0
)

require (
	github.com/cenkalti/backoff/v5 v5.0.3 // indirect
	github.com/hashicorp/go-immutable-radix/v2 v2.1.0 // indirect
	github.com/hashicorp/golang-lru/v2 v2.0.7 // indirect
	github.com/klauspost/compress v1.20.5 // indirect
	github.com/maypok86/otter/v2 v2.4.0 // indirect
	github.com/santhosh-tekuri/jsonschema/v6 v6.0.3 // indirect
	github.com/skills-fs/skills-fs/radix v0.1.0 // indirect
	github.com/skills-fs/skills-fs/skillgen v0.1.0 // indirect
	github.com/sony/gobreaker/v2 v2.4.0 // indirect
	github.com/zeebo/xxh3 v1.2.1 // indirect
	go.yaml.in/yaml/v3 v3.0.6 // indirect
	golang.org/x/crypto v0.61.0 // indirect
	golang.org/x/sys v0.51.0 // indirect
	golang.org/x/text v0.45.0 // indirect
)

replace github.com/skills-fs/skills-fs/eventbus => ../eventbus

replace github.com/skills-fs/skills-fs/flock => ../flock

replace github.com/skills-fs/skills-fs/provider-http => ../provider-http

replace github.com/skills-fs/skills-fs/radix => ../radix

replace github.com/skills-fs/skills-fs/ringbuf => ../ringbuf

replace github.com/skills-fs/skills-fs/skillgen => ../skillgen

replace github.com/skills-fs/skills-fs/vfs => ../vfs
