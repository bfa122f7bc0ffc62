//go:build linux

package bench

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/vfs"
)

// In each, the provider "go" is a function of the binding's own language, and the
// peer is that language's own file API.
var (
	pythonFace = binding("Python", "py", "library", "python3", "testdata/worker.py")
	nodeFace   = binding("Node", "node", "native", "node", "testdata/worker.mjs")
)

func binding(name, folder, build, interpreter, script string) face {
	return face{name: name, needs: program(interpreter), sides: []*side{
		{name: ours, start: func(st *stage) runner {
			out, err := exec.Command("make", "-C", "../"+folder, build).CombinedOutput()
			require.NoError(st, err, "%s", out)
			cmd := exec.Command(interpreter, script, ours, st.dir, st.setup())
			cmd.Env = append(os.Environ(), "PYTHONPATH=../py")
			return worker(st, cmd)
		}},
		{name: "tmpfs", start: func(st *stage) runner { return worker(st, exec.Command(interpreter, script, "tmpfs", st.dir)) }},
	}}
}

// setup writes what a worker needs to make the same tree, and returns the file's name.
func (st *stage) setup() string {
	var mounts []map[string]any
	for _, m := range st.tree().Mounts {
		mount := map[string]any{"path": m.Path, "kind": m.Kind}
		for key, value := range map[string]string{"provider": m.Provider, "read": m.Read, "write": m.Write, "root": m.Root} {
			if value != "" {
				mount[key] = value
			}
		}
		switch {
		case m.Kind == vfs.KindBlob:
			mount["data"] = string(m.BlobData)
		case m.CacheTTL > 0:
			mount["cacheTTL"] = fmt.Sprint(m.CacheTTL)
		case m.NoAgents:
			mount["agents"] = false
		}
		mounts = append(mounts, mount)
	}
	texts := map[string]string{}
	for action, answer := range answers() {
		texts[action] = string(answer)
	}
	name := filepath.Join(st.TempDir(), "setup.json")
	must(0, os.WriteFile(name, must(json.Marshal(map[string]any{
		"config":  map[string]any{"mounts": mounts, "providers": []any{map[string]any{"id": "http", "url": st.provider}}},
		"answers": texts, "seed": seed, "held": held,
	})), 0o600))
	return name
}
