package providermcp

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/skills-fs/skills-fs/vfs"
)

// catalog is an offer as files. It does not change once it is made.
type catalog struct {
	offer   *offer
	secrets *secrets
	mounts  []vfs.MountEntry // with relative paths and no provider
	actions map[string]action
	skipped []string
}

type action struct {
	onRead bool
	run    func(context.Context, *link, vfs.Request) ([]byte, error)
}

func newCatalog(o *offer, cfg Config, s *secrets) *catalog {
	c := &catalog{offer: o, secrets: s, actions: map[string]action{}, skipped: slices.Clone(o.unlisted)}
	c.mounts = []vfs.MountEntry{{Kind: vfs.KindDir, Description: s.scrub("The MCP server " + o.title)}}
	if o.instructions != "" {
		c.mounts = append(c.mounts, vfs.MountEntry{
			Path: instructionsFile, Kind: vfs.KindBlob, BlobData: []byte(s.scrub(o.instructions)),
			Description: "How the server asks to be used.",
		})
	}
	c.addTools(cfg)
	c.addPrompts()
	c.addResources()
	return c
}

func (c *catalog) skip(format string, args ...any) {
	c.skipped = append(c.skipped, c.secrets.quote(fmt.Sprintf(format, args...)))
}

// decode gives the items of a list that are well formed.
func decode[T any](c *catalog, noun string, items []json.RawMessage) (sound []T) {
	for i, raw := range items {
		var item T
		if err := json.Unmarshal(raw, &item); err != nil {
			c.skip("%s %d of the list is skipped: %v", noun, i+1, err)
			continue
		}
		sound = append(sound, item)
	}
	return sound
}

// file is an api file that is yet to be mounted.
type file struct {
	action
	id, path, description string
	// writable files take JSON. takesInput ones then read as their result; the
	// others have nothing to remember, and so stay fresh.
	writable, takesInput bool
	inputSchema          json.RawMessage
	help                 string
}

func (c *catalog) add(f file) {
	if _, taken := c.actions[f.id]; taken {
		c.skip("%s is listed twice, and only the first is mounted", f.id)
		return
	}
	m := vfs.MountEntry{Path: f.path, Kind: vfs.KindAPI, Description: c.secrets.scrub(f.description), Schema: c.secrets.scrub(f.help)}
	c.actions[f.id] = f.action
	if f.writable {
		m.Write, m.Writeback, m.InputSchema = f.id, f.takesInput, json.RawMessage(c.secrets.scrub(string(f.inputSchema)))
	}
	if f.onRead {
		if m.Read = f.id; f.writable {
			m.Read = "read-" + f.id // vfs never runs the write action on a read
			c.actions[m.Read] = f.action
		}
	}
	c.mounts = append(c.mounts, m)
}

// argument is a named string, as prompts and templates take.
type argument struct {
	Name, Description string
	Required          bool
}

func schemaOf(arguments []argument, types ...string) json.RawMessage {
	properties, required := map[string]any{}, []string{}
	for _, a := range arguments {
		property := map[string]any{"type": types}
		if len(types) == 1 {
			property["type"] = types[0]
		}
		if a.Description != "" {
			property["description"] = a.Description
		}
		if properties[a.Name] = property; a.Required && !slices.Contains(required, a.Name) {
			required = append(required, a.Name)
		}
	}
	schema, _ := json.Marshal(map[string]any{ // all of it is strings
		"type": "object", "properties": properties, "required": required, "additionalProperties": false,
	})
	return schema
}
