package config

import (
	"github.com/skills-fs/skills-fs/cluster"
	"github.com/skills-fs/skills-fs/vfs"
)

type subjectConfig struct {
	subject string
	cluster *cluster.Cluster // nil if that has problems
	calls   urlConfig
}

func init() { providerTypes = append(providerTypes, subjectProvider) }

var subjectProvider = providerType[subjectConfig]{
	keys: append([]key[subjectConfig]{{
		name: "subject", doc: `The NATS subject on which workers answer, over the "cluster".`, schema: identifier.schema,
		read: func(c *subjectConfig, v value) (ok bool) {
			c.cluster, _ = v.source.loader.config.FS.Cluster.(*cluster.Cluster)
			c.subject, ok = identifier.read(v)
			return ok && v.needsCluster()
		},
	}}, keysLikeURL(func(c *subjectConfig) *urlConfig { return &c.calls }, "timeout", "retry", "breaker", "errorKey")...),
	build: func(c subjectConfig) (vfs.Provider, error) {
		return c.cluster.NewProvider(cluster.ProviderConfig{
			Subject: c.subject, Timeout: c.calls.Timeout, Retry: c.calls.Retry, Breaker: c.calls.Breaker, ErrorKey: c.calls.ErrorKey,
		})
	},
}
