package config

import (
	"time"

	"github.com/skills-fs/skills-fs/cluster"
)

var clusterObject = object[cluster.Options]{
	noun: `"cluster"`,
	keys: []key[cluster.Options]{
		field("url", "A NATS server, or several with commas between them.", filled,
			func(o *cluster.Options) *string { return &o.URL }).require(),
		field("credentialsFile", "A NATS .creds file.", refine(fileContent, func(f hostFile, _ value) (string, bool) { return f.path, true }),
			func(o *cluster.Options) *string { return &o.CredentialsFile }),
		field("name", `Hosts with the same name share one tree. Default "default".`, identifier,
			func(o *cluster.Options) *string { return &o.Name }),
		field("lease", `How long a dead host keeps its locks and its records. Default "20s".`, duration,
			func(o *cluster.Options) *time.Duration { return &o.Lease }),
		field("replicas", "Copies of what is stored. Default: 3 on a cluster of NATS nodes, else 1.", integer(1, 5),
			func(o *cluster.Options) *int { return &o.Replicas }),
	},
}

var clusterKey = key[loader]{
	name: "cluster", doc: "The NATS servers through which hosts share streams, locks and events.",
	schema: clusterObject.schema(), read: readCluster,
}

func readCluster(l *loader, v value) bool {
	if first, set := l.settings["cluster"]; set {
		return v.fail(`"cluster" is also set at `+first.String(), "set it in one file only")
	}
	l.settings["cluster"] = v.position()
	var opts cluster.Options
	if len(clusterObject.read(&opts, v).failed) > 0 {
		return false
	}
	c, err := cluster.New(opts)
	if err != nil {
		return v.fail(splitRemedy(err.Error()))
	}
	// A filesystem joins its cluster when it is made, so a reload must keep that one.
	if previous := l.opts.Previous; previous.defined != nil {
		running, _ := previous.FS.Cluster.(*cluster.Cluster)
		if running == nil || running.Options() != c.Options() {
			return v.fail(`"cluster" cannot be added or changed by a reload`, "restart skills-fs")
		}
		c = running
	}
	l.config.FS.Cluster = c
	return true
}

// needsCluster reports a problem if the configuration has no "cluster".
func (v value) needsCluster() bool {
	l := v.source.loader
	_, set := l.settings["cluster"]
	return set || l.dormant || l.partial || v.fail(quote(v.key)+` needs a "cluster"`, `add "cluster": {"url": "nats://host:4222"} at the top level`)
}

var sharedKey = field("shared", `It is one stream on all the hosts of the "cluster".`,
	refine(boolean, func(shared bool, v value) (bool, bool) { return shared, !shared || v.needsCluster() }),
	func(m *mount) *bool { return &m.Shared })
