package config

import (
	"math"
	"slices"
	"time"

	"github.com/skills-fs/skills-fs/vfs"
)

var ownerID = integer[uint32](0, math.MaxUint32-1) // the last one means "nobody in particular" to the kernel

var topLevel = object[loader]{
	noun: "the configuration",
	keys: []key[loader]{
		section("mounts", "The files and folders of the tree.", reference("mount"),
			func(l *loader) *[]value { return &l.mounts }),
		section("providers", "What answers the reads and the writes of mounts.", reference("provider"),
			func(l *loader) *[]value { return &l.providers }),
		mcpServersKey,
		section("skills", "Guides for agents, each with any mounts of its own.", skillObject.schema(),
			func(l *loader) *[]value { return &l.skills }),
		section("users", "Who may sign in over the network.", userObject.schema(),
			func(l *loader) *[]value { return &l.users }),
		section("includes", "More files, or globs, to merge.", pathText.schema,
			func(l *loader) *[]value { return &l.includes }),
		{
			name: "profiles", doc: "Named limits on what a caller can see and change.",
			schema: mapOf(later(profileObject.schema())).schema,
			read: func(l *loader, v value) bool {
				l.profiles = append(l.profiles, v)
				return v.is('{', `{"NAME": {"read": ["/**"]}}`)
			},
		},
		setting("skillsRoot", "The folder in which skill folders are written.", hostPath,
			func(l *loader) *string { return &l.config.SkillsRoot }),
		setting("auditLog", "The file that gets one JSON line per action and per refusal.", hostPath,
			func(l *loader) *string { return &l.config.AuditLog }),
		setting("defaultUID", "The user who owns the mounts. Default: the running user.", ownerID,
			func(l *loader) *uint32 { return &l.config.FS.DefaultUID }),
		setting("defaultGID", "The group that owns the mounts. Default: the running user's.", ownerID,
			func(l *loader) *uint32 { return &l.config.FS.DefaultGID }),
		setting("maxOpenHandles", "Open files past which opening fails with EMFILE. Default 1024.", count,
			func(l *loader) *int { return &l.config.FS.MaxOpenHandles }),
		setting("lockTimeout", `How long a lock is waited for. Default "30s".`, duration,
			func(l *loader) *time.Duration { return &l.config.FS.LockTimeout }),
		setting("serialQueue", "Calls in flight on a serial mount. Default 1.", count,
			func(l *loader) *int { return &l.config.FS.SerialQueue }),
		clusterKey,
		nested("limits", "Bounds on what is accepted and kept.", limitKeys...),
		field("$schema", "The JSON Schema of this file, for editors.", prose,
			func(*loader) *string { return new(string) }),
	},
}

var limitKeys = []key[loader]{
	setting("payload", `The payload of one action. Default "64MiB".`, largeSize,
		func(l *loader) *int64 { return &l.limits().Payload }),
	setting("response", `One response of a provider. Default "64MiB".`, largeSize,
		func(l *loader) *int64 { return &l.limits().Response }),
	setting("path", "The length of a path. Default 4096 bytes.", smallSize,
		func(l *loader) *int { return &l.limits().Path }),
	setting("links", "Links followed in one path. Default 40.", count,
		func(l *loader) *int { return &l.limits().Links }),
	setting("listing", "Entries in one listing of a provider. Default 1000000.", count,
		func(l *loader) *int { return &l.limits().Listing }),
	setting("cache", `All cached reads. Default "128MiB".`, largeSize,
		func(l *loader) *int64 { return &l.limits().Cache }),
	setting("results", `All results kept for callers. Default "128MiB".`, largeSize,
		func(l *loader) *int64 { return &l.limits().Results }),
	setting("websocketBatch", "Operations in one WebSocket batch. Default 256.", count,
		func(l *loader) *int { return &l.config.WebSocketBatch }),
	setting("file", `One data, schema, template, script or reference file. Default "64MiB".`, largeSize,
		func(l *loader) *int64 { return &l.fileLimit }),
	inMainFile(setting("config", `All configuration files together. Default "16MiB".`, largeSize,
		func(l *loader) *int64 { return &l.sizeLimit })),
	inMainFile(setting("includeDepth", "How deep includes may nest. Default 32.", integer(0, 10_000),
		func(l *loader) *int { return &l.depthLimit })),
}

func (l *loader) limits() *vfs.Limits { return &l.config.FS.Limits }

// section is a list to which every file adds.
func section(name, doc string, item schema, place func(*loader) *[]value) key[loader] {
	return key[loader]{name: name, doc: doc, schema: listOf(later(item)).schema, read: func(l *loader, v value) bool {
		*place(l) = slices.AppendSeq(*place(l), v.elements())
		return v.is('[', "[..., ...], even for one item")
	}}
}

// setting is a single value, on which all the files that set it must agree.
func setting[V comparable](name, doc string, s shape[V], place func(*loader) *V) key[loader] {
	return key[loader]{name: name, doc: doc, schema: s.schema, read: func(l *loader, v value) bool {
		x, ok := s.read(v)
		if !ok {
			return false
		}
		if first, set := l.settings[name]; set {
			return x == *place(l) || v.fail(quote(name)+" has another value at "+first.String(), "set it in one file only")
		}
		*place(l), l.settings[name] = x, v.position()
		return true
	}}
}

// inMainFile marks a limit on includes, which must be known before any is read.
func inMainFile(k key[loader]) key[loader] {
	read := k.read
	k.read = func(l *loader, v value) bool {
		if v.source.parent != nil {
			return v.fail("the limit "+quote(k.name)+" cannot be set in an included file", "move it to the main file")
		}
		return read(l, v)
	}
	return k
}
