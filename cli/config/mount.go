package config

import (
	"encoding/json"
	"io/fs"
	"slices"
	"time"

	"github.com/skills-fs/skills-fs/vfs"
)

type mount = vfs.MountEntry

var mountKinds = []vfs.Kind{
	vfs.KindBlob, vfs.KindAPI, vfs.KindDir, vfs.KindDynamicDir, vfs.KindStream, vfs.KindLink, vfs.KindMemory, vfs.KindHostDir,
}

var (
	kindShape = oneOf(mountKinds...)

	commonMountKeys = []key[mount]{
		field("path", `Where it stands in the tree. A segment ":name" or "{name}" is a parameter.`, identifier,
			func(m *mount) *string { return &m.Path }).require(),
		field("kind", "What it is.", kindShape,
			func(m *mount) *vfs.Kind { return &m.Kind }).require(),
		field("mode", `Permission bits in octal, like "0644".`, permissions,
			func(m *mount) *fs.FileMode { return &m.Mode }),
		field("description", "What it is for, shown to agents.", prose,
			func(m *mount) *string { return &m.Description }),
	}

	providerKey = field("provider", "The id of its provider.", identifier,
		func(m *mount) *string { return &m.Provider })
	readKey = field("read", "The action that reads a file, lists a folder or feeds a stream.", identifier,
		func(m *mount) *string { return &m.Read })
	cacheKey = field("cacheTTL", "How long a read is reused. Default: never.", durationOrZero,
		func(m *mount) *time.Duration { return &m.CacheTTL })
	timeoutKey = field("timeout", "The deadline of one call. Default: the provider's.", duration,
		func(m *mount) *time.Duration { return &m.Timeout })
	agentsKey = field("agents", "Whether an AGENTS.md is generated here. Default true.", negated,
		func(m *mount) *bool { return &m.NoAgents })
	capacityKey = field("capacity", `How much it holds. Default "1MiB" for a stream, "256MiB" for memory.`, largeSize,
		func(m *mount) *int64 { return &m.Capacity })
)

var keysOfKind = map[vfs.Kind][]key[mount]{
	vfs.KindBlob: {
		field("data", "Its text.", refine(prose, func(s string, _ value) ([]byte, bool) { return []byte(s), true }),
			func(m *mount) *[]byte { return &m.BlobData }),
		field("dataFile", "A file whose bytes it holds.", fileBytes,
			func(m *mount) *[]byte { return &m.BlobData }).insteadOf("data"),
	},
	vfs.KindAPI: {
		providerKey, readKey, cacheKey, timeoutKey,
		field("write", "The action that a write performs.", identifier,
			func(m *mount) *string { return &m.Write }),
		field("writeParams", `How a payload becomes parameters. Default "json".`, oneOf(vfs.WriteJSON, vfs.WriteRaw, vfs.WriteBase64),
			func(m *mount) *vfs.WriteParams { return &m.WriteParams }),
		field("writeback", "After a write, reading gives its result.", boolean,
			func(m *mount) *bool { return &m.Writeback }),
		field("schema", "Free-form help on the payload.", proseOrObject,
			func(m *mount) *string { return &m.Schema }),
		field("schemaFile", "A file of free-form help on the payload.", fileText,
			func(m *mount) *string { return &m.Schema }).insteadOf("schema"),
		field("inputSchema", "A JSON Schema that each payload must pass.", inputSchema,
			func(m *mount) *json.RawMessage { return &m.InputSchema }),
		field("serial", "Calls wait for each other, in order.", boolean,
			func(m *mount) *bool { return &m.Serial }),
		nested("flush", `Turns a "raw" file into a log, sent whenever a trigger fires.`,
			field("bytes", "Send when this much is waiting.", smallSize,
				func(m *mount) *int { return &m.Flush.Bytes }),
			field("delay", "Send when the oldest waiting byte is this old.", duration,
				func(m *mount) *time.Duration { return &m.Flush.Delay }),
			field("newline", "Send when a line is complete.", boolean,
				func(m *mount) *bool { return &m.Flush.Newline })),
	},
	vfs.KindDir:        {agentsKey},
	vfs.KindDynamicDir: {providerKey, readKey, cacheKey, timeoutKey, agentsKey},
	vfs.KindStream: {
		capacityKey, providerKey, readKey, sharedKey,
		field("backpressure", `What a write to a full stream does. Default "block".`,
			oneOf(vfs.BackpressureBlock, vfs.BackpressureDrop, vfs.BackpressureError),
			func(m *mount) *vfs.Backpressure { return &m.Backpressure }),
	},
	vfs.KindLink: {
		field("link", "Its target: absolute in this tree, or relative to the link's folder.", identifier,
			func(m *mount) *string { return &m.Link }).require(),
	},
	vfs.KindMemory: {capacityKey},
	vfs.KindHostDir: {
		field("root", "The folder of the host.", hostFolder,
			func(m *mount) *string { return &m.Root }).require(),
		field("readonly", "Refuse every change.", boolean,
			func(m *mount) *bool { return &m.ReadOnly }),
	},
}

// mountObjects has the form of each kind. Under "" is the form of a mount whose
// kind is missing or wrong, which may have any key, so that its other problems
// show in the same run.
var mountObjects = func() map[vfs.Kind]*object[mount] {
	unknown := &object[mount]{noun: "a mount", keys: slices.Clone(commonMountKeys)}
	objects := map[vfs.Kind]*object[mount]{"": unknown}
	kindsOf := map[string][]string{}
	for _, kind := range mountKinds {
		for _, k := range keysOfKind[kind] {
			if kindsOf[k.name] == nil {
				k.required = false
				unknown.keys = append(unknown.keys, k)
			}
			kindsOf[k.name] = append(kindsOf[k.name], string(kind))
		}
		objects[kind] = &object[mount]{
			noun:        "a mount of kind " + quote(string(kind)),
			keys:        slices.Concat(commonMountKeys, keysOfKind[kind]),
			elsewhere:   func(name string) []string { return kindsOf[name] },
			unsupported: unknown.unsupported,
		}
	}
	return objects
}()

// readMounts adds mounts to the tree, unless they belong to a disabled skill,
// and gives those that it added.
func (l *loader) readMounts(values []value) []mount {
	mounts := slices.Grow(l.config.Tree.Mounts, len(values))
	l.mountEntries = slices.Grow(l.mountEntries, len(values))
	first := len(mounts)
	var m mount
	for _, v := range values {
		form := mountObjects[""]
		if kind, ok := v.member("kind"); ok && mountObjects[vfs.Kind(kind.literal())] != nil {
			form = mountObjects[vfs.Kind(kind.literal())]
		}
		m = mount{}
		e := form.read(&m, v)
		// A mount with problems goes in too, for its conflicts to be found.
		if !l.dormant && m.Path != "" && m.Kind != "" {
			mounts, l.mountEntries = append(mounts, m), append(l.mountEntries, e)
		}
	}
	l.config.Tree.Mounts = mounts
	return slices.Clip(mounts[first:])
}

func mountSchema() schema {
	var cases []schema
	for _, kind := range mountKinds {
		cases = append(cases, schema{
			"if":   schema{"required": []string{"kind"}, "properties": schema{"kind": schema{"const": kind}}},
			"then": mountObjects[kind].schema(),
		})
	}
	common := (&object[mount]{keys: commonMountKeys}).schema()
	delete(common, "additionalProperties")
	return common.with("allOf", cases)
}
