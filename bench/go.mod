module github.com/skills-fs/skills-fs/bench

go 1.26.0

replace github.com/skills-fs/skills-fs/eventbus => ../eventbus

replace github.com/skills-fs/skills-fs/flock => ../flock

replace github.com/skills-fs/skills-fs/fuse => ../fuse

replace github.com/skills-fs/skills-fs/provider-http => ../provider-http

replace github.com/skills-fs/skills-fs/radix => ../radix

replace github.com/skills-fs/skills-fs/ringbuf => ../ringbuf

replace github.com/skills-fs/skills-fs/skillgen => ../skillgen

replace github.com/skills-fs/skills-fs/vfs => ../vfs

require (
	github.com/coder/websocket v1.8.15
	github.com/hanwen/go-fuse/v2 v2.12.1
	github.com/modelcontextprotocol/go-sdk v1.8.0
	github.com/skills-fs/skills-fs/eventbus v0.1.0
	github.com/skills-fs/skills-fs/fuse v0.1.0
	github.com/skills-fs/skills-fs/httpserve v0.1.0
	github.com/skills-fs/skills-fs/mcp v0.1.0
	github.com/skills-fs/skills-fs/provider-http v0.1.0
	github.com/skills-fs/skills-fs/ringbuf v0.1.0
	github.com/skills-fs/skills-fs/shell v0.1.0
	github.com/skills-fs/skills-fs/toolkit v0.1.0
	github.com/skills-fs/skills-fs/vfs v0.1.0
	github.com/skills-fs/skills-fs/webdav v0.1.0
	github.com/skills-fs/skills-fs/websocket v0.1.0
	github.com/stretchr/testify v1.12.1
	github.com/zeebo/xxh3 v1.2.1
)

require (
	github.com/beorn7/perks v1.0.1 // indirect
	github.com/cenkalti/backoff/v5 v5.0.3 // indirect
	github.com/cespare/xxhash/v2 v2.3.0 // indirect
	github.com/dlclark/regexp2/v2 v2.13.3 // indirect
	github.com/go-json-experiment/json v1.27.2 // indirect
	github.com/google/jsonschema-go v0.4.3 // indirect
	github.com/hashicorp/go-immutable-radix/v2 v2.1.0 // indirect
	github.com/hashicorp/golang-lru/v2 v2.0.7 // indirect
	github.com/itchyny/gojq v0.12.21 // indirect
	github.com/itchyny/timefmt-go v0.1.9 // indirect
	github.com/klauspost/compress v1.20.5 // indirect
	github.com/landlock-lsm/go-landlock v0.11.2 // indirect
	github.com/maypok86/otter/v2 v2.4.0 // indirect
	github.com/munnerz/goautoneg v0.0.0-20191010083416-a7dc8b61c822 // indirect
	github.com/prometheus/client_golang v1.25.0 // indirect
	github.com/prometheus/client_model v0.6.3 // indirect
	github.com/prometheus/common v0.72.0 // indirect
	github.com/prometheus/procfs v0.22.0 // indirect
	github.com/rs/cors v1.11.1 // indirect
	github.com/santhosh-tekuri/jsonschema/v6 v6.0.3 // indirect
	github.com/segmentio/asm v1.1.3 // indirect
	github.com/segmentio/encoding v0.5.4 // indirect
	github.com/skills-fs/skills-fs/flock v0.1.0 // indirect
	github.com/skills-fs/skills-fs/radix v0.1.0 // indirect
	github.com/skills-fs/skills-fs/skillgen v0.1.0 // indirect
	github.com/sony/gobreaker/v2 v2.4.0 // indirect
	github.com/yosida95/uritemplate/v3 v3.0.2 // indirect
	go.yaml.in/yaml/v3 v3.0.6 // indirect
	golang.org/x/oauth2 v0.37.0 // indirect
	golang.org/x/sync v0.25.0 // indirect
	golang.org/x/sys v0.51.0 // indirect
	golang.org/x/text v0.45.0 // indirect
	golang.org/x/time v0.16.0 // indirect
	google.golang.org/protobuf v1.36.12 // indirect
	kernel.org/pub/linux/libs/security/libcap/psx v1.2.78 // indirect
	mvdan.cc/sh/v3 v3.14.1 // indirect
)

replace github.com/skills-fs/skills-fs/httpserve => ../httpserve

replace github.com/skills-fs/skills-fs/mcp => ../mcp

replace github.com/skills-fs/skills-fs/shell => ../shell

replace github.com/skills-fs/skills-fs/toolkit => ../toolkit

replace github.com/skills-fs/skills-fs/webdav => ../webdav

replace github.com/skills-fs/skills-fs/websocket => ../websocket
