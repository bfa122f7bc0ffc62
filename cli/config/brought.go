package config

import (
	"cmp"
	"log/slog"
	"path"
	"slices"
	"strings"

	"github.com/skills-fs/skills-fs/vfs"
)

// Mounter is a provider that brings its own mounts, as one does for an
// application that describes itself. Its providerType sets bringsMounts, and so
// takes the key "mountAt".
//
// Unless it is also a [Starter], it is asked once, while the configuration
// loads: its mounts join [Config.Tree], and what was skipped [Config.Warnings].
//
// What a provider brings never makes a configuration fail. A mount that vfs
// refuses, or that takes the place of a configured one, is skipped with a
// warning. One whose InputSchema does not compile keeps it as help, unenforced.
type Mounter interface {
	vfs.Provider
	// Mounts returns the mounts that it has now, at and below the folder at and
	// with id as their provider, and a sentence on each thing that it left out.
	// It must not wait.
	Mounts(id, at string) (mounts []vfs.MountEntry, skipped []string)
}

// Starter is a [Mounter] that must start a program or open a connection to learn
// its mounts, which may then change. Loading leaves it alone: [Config.Serve]
// starts it and follows it, and it is stopped as an [io.Closer].
type Starter interface {
	Mounter
	// Start is called once, and must not wait. From then on the provider calls
	// changed, holding no lock that Mounts takes, whenever Mounts has a new answer.
	// It closes tried when its first attempt has ended and been announced in that
	// way. If that failed it keeps trying, and says why as a [vfs.HealthReporter].
	Start(log *slog.Logger, changed func()) (tried <-chan struct{})
}

// guest is a Mounter with its place in the tree.
type guest struct {
	*provider
	id, at string
	origin value // what its warnings point to
}

// mountAtKey only checks the value, which invite reads.
func mountAtKey[D any]() key[D] {
	return field("mountAt", `The folder that holds its files. Default: "/" and its id.`, mountPoint, func(*D) *string { return new(string) })
}

var mountPoint = refine(identifier, func(at string, v value) (string, bool) {
	return path.Clean(at), v.isMountPoint(at)
})

func (v value) isMountPoint(at string) bool {
	// A memory tree is a folder that takes no parameter.
	probe := vfs.Tree{Mounts: []vfs.MountEntry{{Path: at + "/x", Kind: vfs.KindMemory}}}
	return len(vfs.Check(probe)) == 0 && !within(path.Clean(at), "/sys") ||
		v.fail("a provider cannot be mounted at "+quote(at), `give "mountAt" an absolute path with no parameter, outside /sys, like "/app"`)
}

func within(name, folder string) bool { return name == folder || strings.HasPrefix(name, folder+"/") }

// invite notes the place of a provider that brings mounts, which is by default
// the folder named after it.
func (l *loader) invite(id string, p *provider, v value) {
	origin, placed := v.member("mountAt")
	at := "/" + id
	if placed {
		at = origin.literal()
	} else if !v.isMountPoint(at) {
		return
	}
	g := guest{p, id, path.Clean(at), origin}
	if i := slices.IndexFunc(l.guests, func(other guest) bool { return other.at == g.at }); i >= 0 {
		origin.fail("the provider "+quote(l.guests[i].id)+" is already mounted at "+quote(g.at), `give each its own "mountAt"`)
		return
	}
	l.guests = append(l.guests, g)
}

// admitGuests runs last, when the configured mounts are known to be sound.
func (l *loader) admitGuests() {
	c := l.config
	var ready []guest
	for _, g := range l.guests {
		for _, m := range c.Tree.Mounts {
			if m.Kind != vfs.KindDir && m.Kind != vfs.KindDynamicDir && within(g.at, path.Clean(m.Path)) {
				g.origin.fail(quote(g.at)+" is taken by the "+string(m.Kind)+" mount "+quote(m.Path), `move that mount, or set another "mountAt"`)
			}
		}
		if _, later := g.instance.(Starter); later {
			c.starters = append(c.starters, guest{provider: g.provider, id: g.id, at: g.at})
		} else {
			ready = append(ready, g)
		}
	}
	if len(ready) > 0 && len(l.problems) == 0 {
		c.Tree = withGuests(c.Tree, ready, func(g guest, text string) {
			g.origin.warn("provider "+quote(g.id)+": "+strings.ReplaceAll(text, "\n", " "), "")
		})
	}
}

// withGuests adds to a sound tree all that it can take of what guests bring.
func withGuests(tree vfs.Tree, guests []guest, warn func(guest, string)) vfs.Tree {
	own := len(tree.Mounts)
	mounted, above := map[string]bool{}, map[string]bool{}
	for _, m := range tree.Mounts {
		name := path.Clean(m.Path)
		mounted[name] = true
		for ; len(name) > 1; name = path.Dir(name) {
			above[path.Dir(name)] = true
		}
	}

	tree.Mounts = slices.Clip(tree.Mounts)
	var bringers []guest
	for _, g := range guests {
		mounts, skipped := g.instance.(Mounter).Mounts(g.id, g.at)
		for _, text := range skipped {
			warn(g, text)
		}
		for _, m := range mounts {
			isFolder := m.Kind == vfs.KindDir || m.Kind == vfs.KindDynamicDir
			switch {
			case mounted[m.Path] && m.Path == g.at: // the configuration describes the folder itself
			case mounted[m.Path] || above[m.Path] && !isFolder:
				warn(g, m.Path+" is skipped: a configured mount needs that name")
			default:
				tree.Mounts, bringers = append(tree.Mounts, m), append(bringers, g)
			}
		}
	}

	refused := map[int]bool{}
	for _, p := range vfs.Check(tree) {
		if p.Section != "mounts" || p.Index < own || p.Warning {
			continue
		}
		g, m := bringers[p.Index-own], &tree.Mounts[p.Index]
		if p.Key == "inputSchema" {
			m.Schema, m.InputSchema = cmp.Or(m.Schema, string(m.InputSchema)), nil
			warn(g, "payloads of "+m.Path+" are sent unchecked: "+p.Message)
		} else {
			refused[p.Index] = true
			warn(g, m.Path+" is skipped: "+p.Message)
		}
	}
	kept := tree.Mounts[:own]
	for i, m := range tree.Mounts[own:] {
		if !refused[own+i] {
			kept = append(kept, m)
		}
	}
	tree.Mounts = kept
	return tree
}
