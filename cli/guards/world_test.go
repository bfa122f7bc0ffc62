//go:build linux

package guards

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/httpserve"
	"github.com/skills-fs/skills-fs/skillgen"
	"github.com/skills-fs/skills-fs/vfs"
)

// areas hold the same entries as mounts, in memory and on the host.
var areas = []string{"/app", "/mem", "/host"}

// entries are folders, files and links. What has "secret" in its name is hidden
// by every profile, and what has "vault" by those that do not show all folders.
var entries = []string{
	"secret", "vault/", "vault/secret", "vault/note.md", "box/", "box/secret", "note.md", "spare.md",
	"secret-alias > note.md", "secret-loop > secret-loop", "secret-lost > nowhere", "vault-alias > box",
	"to-note.md > note.md", "to-file.md > secret", "to-hop.md > to-file.md", "to-alias.md > secret-alias",
	"to-under.md > secret/note.md", "to-inside.md > vault/note.md", "to-back.md > vault/../note.md", "to-folder > vault",
}

// scope is a profile, and what it makes of the names.
type scope struct {
	vfs.Profile
	folders bool // it shows every folder
}

func namedAreas() (globs []string) {
	for _, area := range areas {
		globs = append(globs, area+"/*.md", area+"/to-*", area+"/box", area+"/box/*.md")
	}
	return append(globs, "/*.md", "/app/items/*.md", "/app/rooms/*/*.md", "/skills/open*/**", "/sys/**")
}

var scopes = map[string]scope{
	"named folders": {Profile: vfs.Profile{Read: namedAreas(), Write: namedAreas()}},
	"any folder":    {vfs.Profile{Read: []string{"/**/*.md", "/sys/**"}, Write: []string{"/**/*.md"}}, true},
}

// unlimited is the control: it is told of the same names, and hides none.
var unlimited = scope{Profile: vfs.Profile{Read: []string{"/**"}, Write: []string{"/**"}}}

func (s scope) hides(name string) bool {
	return strings.Contains(name, "secret") || !s.folders && strings.Contains(name, "vault")
}

// probes are the paths that each operation is tried on.
func probes() (paths []string) {
	for _, area := range slices.Backward(areas) {
		for _, entry := range slices.Concat(entries, []string{"secret-escape", "box/AGENTS.md", "AGENTS.md"}) {
			name, _, _ := strings.Cut(entry, " ")
			if name = path.Join(area, name); !strings.HasSuffix(name, "/note.md") || strings.Contains(name, "vault") {
				paths = append(paths, name, name+"/note.md", name+"/../note.md")
			}
		}
	}
	paths = append(paths, areas...)
	return append(paths, "/", "/vault", "/secret", "/AGENTS.md", "/SKILL.md",
		"/app/secret-send", "/app/secret-send.help", "/app/send.md.help", "/app/secret-query", "/app/box/secret-send",
		"/app/secret-queue", "/app/secret-queue.peek", "/app/.secret-queue.take", "/app/secret-queue.wait", "/app/secret-queue.follow",
		"/app/items", "/app/items/secret", "/app/items/secret/note.md", "/app/rooms/1", "/app/rooms/1/secret-send", "/app/rooms/1/AGENTS.md",
		"/skills", "/skills/open/SKILL.md", "/skills/open/AGENTS.md", "/skills/open-all/SKILL.md", "/skills/vault/SKILL.md",
		"/skills/vault/scripts/secret.sh", "/sys", "/sys/status", "/sys/metrics", "/sys/result", "/sys/error")
}

// world is a tree with the hidden things in it, or the same tree without them.
type world struct {
	*testing.T
	scope
	full        bool
	fs          *vfs.FileSystem
	metrics     *httpserve.Metrics
	tree        vfs.Tree
	hiddenCalls atomic.Int32
}

const (
	user     = "agent"
	password = "the-agents-password"
	// sentinel is a path that every scope shows, and that is made last.
	sentinel = "/mem/last.md"
)

func (w *world) has(name string) bool { return w.full || !w.hides(name) }

func newWorld(t *testing.T, s scope, full, wholeServer bool) *world {
	w := &world{T: t, scope: s, full: full, metrics: httpserve.NewMetrics()}
	config := vfs.Config{Logger: slog.New(slog.DiscardHandler), Observers: []vfs.Observer{w.metrics}, WriteMetrics: w.metrics.WriteText}
	var err error
	if wholeServer {
		config.Profile = user
	}
	w.fs, err = vfs.NewFileSystem(config)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, w.fs.Close()) })
	w.metrics.Watch(w.fs)

	root := t.TempDir()
	w.tree = vfs.Tree{
		Providers: w.providers(), Mounts: w.mounts(root),
		Users: []vfs.User{{Name: user, Password: password, Profile: user}},
	}
	w.limit(unlimited)
	w.store(root)
	w.limit(s)
	return w
}

func (w *world) limit(s scope) {
	w.tree.Profiles = map[string]vfs.Profile{user: s.Profile}
	require.NoError(w, w.fs.Reload(w.tree))
}

func (w *world) providers() map[string]vfs.Provider {
	providers := map[string]vfs.Provider{"app": vfs.ProviderFunc(func(_ context.Context, req vfs.Request) ([]byte, error) {
		if req.Action == "list" {
			return []byte(map[bool]string{true: `["note.md", "secret"]`, false: `["note.md"]`}[w.full]), nil
		}
		return req.Params, nil
	})}
	if w.full {
		providers["secret-app"] = vfs.ProviderFunc(func(context.Context, vfs.Request) ([]byte, error) {
			w.hiddenCalls.Add(1)
			return []byte("a secret answer"), nil
		})
	}
	return providers
}

func (w *world) mounts(root string) []vfs.MountEntry {
	action := func(path, provider string) vfs.MountEntry {
		return vfs.MountEntry{Path: path, Kind: vfs.KindAPI, Provider: provider, Write: "act", WriteParams: vfs.WriteRaw, Description: "Acts at " + path}
	}
	present := func(mounts ...vfs.MountEntry) []vfs.MountEntry {
		return slices.DeleteFunc(mounts, func(m vfs.MountEntry) bool { return !w.has(m.Path) })
	}
	mounts := []vfs.MountEntry{
		{Path: "/mem", Kind: vfs.KindMemory}, {Path: "/host", Kind: vfs.KindHostDir, Root: root},
		{Path: "/vault", Kind: vfs.KindMemory}, {Path: "/secret", Kind: vfs.KindBlob},
		{Path: "/app/items", Kind: vfs.KindDynamicDir, Provider: "app", Read: "list"},
		{Path: "/app/secret-query", Kind: vfs.KindAPI, Provider: "secret-app", Read: "get"},
		{Path: "/app/secret-queue", Kind: vfs.KindStream},
		action("/app/rooms/:room/send.md", "app"), action("/app/rooms/:room/secret-send", "secret-app"), action("/app/box/secret-send", "secret-app"),
	}
	for _, entry := range entries {
		name, target, isLink := strings.Cut(entry, " > ")
		m := vfs.MountEntry{Path: path.Join("/app", name), Kind: vfs.KindBlob, BlobData: []byte("text of " + name)}
		if isLink {
			m = vfs.MountEntry{Path: m.Path, Kind: vfs.KindLink, Link: target}
		} else if strings.HasSuffix(name, "/") {
			m = vfs.MountEntry{Path: m.Path, Kind: vfs.KindDir}
		}
		mounts = append(mounts, m)
	}

	skill := func(name string, mounts ...vfs.MountEntry) vfs.Skill {
		return vfs.Skill{Skill: skillgen.Skill{Name: name, Description: "About " + name}, ExposeAtRoot: true, Mounts: present(mounts...)}
	}
	skills := []vfs.Skill{skill("open", action("/app/send.md", "app"), action("/app/secret-send", "secret-app")), vfs.DefaultSkill("open-all")}
	skills[1].ExposeAtRoot = true
	if w.has("vault") {
		scripts := []skillgen.File{{Name: "readme.md"}, {Name: "secret.sh"}}
		skills = append(skills, skill("vault"))
		skills[2].Scripts = slices.DeleteFunc(scripts, func(f skillgen.File) bool { return !w.has(f.Name) })
	}
	ofSkills, err := vfs.SkillMounts(skills)
	require.NoError(w, err)
	return append(present(mounts...), ofSkills...)
}

func (w *world) store(root string) {
	ctx := w.Context()
	for _, area := range areas[1:] {
		for _, entry := range entries {
			switch name, target, isLink := strings.Cut(entry, " > "); {
			case !w.has(name):
			case isLink && area == "/host":
				require.NoError(w, os.Symlink(target, path.Join(root, name))) // as the tree would refuse some
			case isLink:
				require.NoError(w, w.fs.Symlink(ctx, target, path.Join(area, name)))
			case strings.HasSuffix(name, "/"):
				require.NoError(w, w.fs.Mkdir(ctx, path.Join(area, name), 0o755))
			default:
				w.write(path.Join(area, name), "text of "+name)
			}
		}
	}
	if w.full {
		require.NoError(w, os.Symlink("../note.md", root+"/secret-escape"))
		w.write("/app/secret-queue", "a secret record\n")
	}
}

func (w *world) write(path, text string) {
	_, err := w.fs.WriteFile(w.Context(), path, []byte(text), vfs.WriteOptions{})
	require.NoError(w, err)
}

// stir changes hidden things as the owner, puts them back, and then makes the sentinel.
func (w *world) stir() {
	if w.full {
		for _, path := range []string{"/mem/secret", "/mem/box/secret-new", "/host/secret", "/app/secret-send"} {
			w.write(path, "text of secret")
		}
		record, err := w.fs.ReadFile(w.Context(), "/app/secret-queue")
		require.NoError(w, err)
		w.write("/app/secret-queue", string(record))
		w.hiddenCalls.Add(-1)
		require.NoError(w, w.fs.Rename(w.Context(), "/mem/box/secret-new", "/mem/secret-moved", vfs.RenameOptions{}))
		require.NoError(w, w.fs.Remove(w.Context(), "/mem/secret-moved", vfs.RemoveOptions{}))
		require.NoError(w, w.fs.Mount(vfs.MountEntry{Path: "/app/secret-mounted", Kind: vfs.KindBlob}))
		require.NoError(w, w.fs.Unmount("/app/secret-mounted"))
	}
	w.write(sentinel, "")
}

// hidden lifts the profile, and describes each stored thing that it hid.
func (w *world) hidden() (found []string) {
	w.limit(unlimited)
	paths := []string{"/app/secret-queue.peek"}
	for _, area := range areas[1:] {
		for e, err := range w.fs.Walk(w.Context(), area) {
			require.NoError(w, err)
			paths = append(paths, e.Path())
		}
	}
	for _, path := range slices.DeleteFunc(paths, func(path string) bool { return !w.hides(path) }) {
		info, err := w.fs.Lstat(w.Context(), path)
		require.NoError(w, err)
		var data []byte
		if info.Mode.IsRegular() {
			data, err = w.fs.ReadFile(w.Context(), path)
			require.NoError(w, err)
		}
		found = append(found, fmt.Sprintf("%s %v %q", path, info.Mode, data))
	}
	return found
}
