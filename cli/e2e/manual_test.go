//go:build linux

package e2e

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/cluster/clustertest"
)

var (
	defaultAddress = regexp.MustCompile(`(127\.0\.0\.1|localhost):808[01]`)
	// A script's errors have a line number, which those of a terminal lack.
	lineNumber = regexp.MustCompile(`(?m)^bash: line \d+: `)
)

func TestConsoleBlocksOfTheManual(t *testing.T) {
	t.Parallel()
	count := 0
	for _, name := range pages(t) {
		for _, block := range fenced(page(t, name), "console") {
			count++
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				needTools(t, "jq", "curl")
				s := newSite(t)
				script, want := splitSession(defaultAddress.ReplaceAllString(block, s.listen("serve --mountpoint mnt")))
				output, _ := s.try("cd mnt\n" + script)
				assert.Equal(t, strings.TrimSuffix(want, "\n"), strings.TrimSuffix(lineNumber.ReplaceAllString(output, "bash: "), "\n"), block)
			})
		}
	}
	assert.NotZero(t, count)
}

// splitSession parts what is typed from what is printed.
func splitSession(block string) (script, output string) {
	for line := range strings.Lines(block) {
		if command, typed := strings.CutPrefix(line, "$ "); typed || strings.HasSuffix(script, "\\\n") {
			script += command
		} else {
			output += line
		}
	}
	return script, output
}

// example returns the first block of a language on a page that has some words in it.
func example(t *testing.T, name, language, words string) string {
	t.Helper()
	blocks := fenced(page(t, name), language)
	i := slices.IndexFunc(blocks, func(block string) bool { return strings.Contains(block, words) })
	require.NotEqual(t, -1, i, "%s has no example with %s", name, words)
	return blocks[i]
}

func TestREADMEGetsANewUserToAFirstAction(t *testing.T) {
	t.Parallel()
	needTools(t, "make")
	s := newSite(t)
	s.write("Makefile", page(t, "Makefile"))
	// The program is built already, and on PATH only once the README has put it there.
	s.write("tools/go", "#!/bin/sh\nuntil [ \"$1\" = -o ]; do shift; done; install -D "+binDir+"/skills-fs \"$2\"\n")
	output := s.run("chmod +x tools/go; PATH=$PWD/tools:${PATH#*:}\n" + example(t, "README.md", "sh", "skills-fs init"))
	assert.Contains(t, output, `{"action":"add_note","params":{"text":"hello"}}`)
	assert.Equal(t, 1, strings.Count(s.read("home/project/journal.jsonl"), "hello"))
	assert.Contains(t, s.read("home/project/.claude/skills/my-app/SKILL.md"), s.path("home/project/mnt"))
}

// standIns are for what an example needs of its reader: the registry behind npx,
// and a second terminal for a server that stays in the first.
const standIns = `mkdir tools; PATH=$PWD/tools:$PATH
printf '#!/bin/sh\nexec $SERVERS/mcp-${2#*/}\n' > tools/npx; chmod +x tools/npx
skills-fs() {
	case "$*" in
	*--daemon* | sh* | stop* | init | skill*) command skills-fs "$@" ;;
	*) command skills-fs "$@" --daemon --pidfile fs.pid && { ls mnt; command skills-fs stop --pidfile fs.pid; } ;;
	esac
}
`

func TestShellBlocksOfTheManual(t *testing.T) {
	t.Parallel()
	for _, test := range []struct{ page, words, before, prints string }{
		{"README.md", "--mcp", `{ cat api.yaml; echo "servers: [{url: '$SHOP'}]"; } > openapi.yaml`, `(?s)read_graph.*pets`},
		{"docs/cli.md", "skills-fs init", "", `"add_note"`},
		{"docs/fuse.md", "skills-fs fuse", "skills-fs init", `(?m)^note$`},
		{"docs/shell.md", "skills-fs sh", "", `\A\z`},
		{"docs/mcp.md", "client.mjs", "ln -s $SERVERS/../../../mcp .", `"tools":14.*"readBack":".*hi`},
		{"docs/mount-mcp.md", "--mcp", "", `Ada\n\z`},
		{"docs/mount-openapi.md", "--openapi", "", `\[\]\[\]\z`},
		{"docs/security.md", "--tls-cert", "openssl req -x509 -newkey ed25519 -nodes -subj /CN=localhost -keyout key.pem -out cert.pem", "Listening at https://"},
	} {
		t.Run(test.page, func(t *testing.T) {
			s := newMCPSite(t)
			needTools(t, "openssl")
			s.openShop()
			s.write("api.yaml", strings.NewReplacer("status", "limit", "string", "integer").Replace(shopDocument)+"  /pets/{id}:\n    get: {}\n")
			script := strings.NewReplacer("https://api.example.com/v1", "$SHOP", "--addr :8443", "--addr 127.0.0.1:0").
				Replace(example(t, test.page, "sh", test.words))
			assert.Regexp(t, test.prints, s.run(standIns+test.before+"\nset +o pipefail\n"+script))
		})
	}
}

const chat = `{"providers": [{"id": "chat", "command": ["tee", "-a", "calls"]}],
	"mounts": [{"path": "/chat/status", "kind": "api", "provider": "chat", "read": "status"},
		{"path": "/chat/send", "kind": "api", "provider": "chat", "write": "send"},
		{"path": "/chat/events", "kind": "stream"}, {"path": "/scratch", "kind": "memory"}]}`

func TestWebDAVClientsInTheManual(t *testing.T) {
	t.Parallel()
	// Watching never ends, so this one leaves after its first record.
	const curl = `curl() {
		[ "$1" = -N ] || { command curl -fsS "$@"; return; }
		while echo tick > mnt/chat/events; do sleep 0.05; done &
		{ command curl -fs "$@" || true; } | head -n1; kill $!
	}
	`
	for tool, prints := range map[string]string{
		"curl":   `(?s)"name": ?"send".*"action":"status".*"action":"send".*tick`,
		"rclone": `(?s)send\n.*"action":"status"`,
	} {
		t.Run(tool, func(t *testing.T) {
			t.Parallel()
			needTools(t, tool)
			s := newSite(t)
			s.write("chat.json", chat)
			s.write("report.pdf", "%PDF")
			script := defaultAddress.ReplaceAllString(example(t, "docs/webdav.md", "sh", tool), s.listen("serve --config chat.json --mountpoint mnt"))
			assert.Regexp(t, prints, s.run(curl+script))
			assert.Equal(t, 1, strings.Count(s.read("calls"), `"action":"send"`))
		})
	}
}

func TestProvidersInTheManualAnswer(t *testing.T) {
	t.Parallel()
	needTools(t, "jq")
	s := newSite(t)
	s.write("greeter.json", example(t, "docs/providers.md", "jsonc", "greeter"))
	assert.Equal(t, "hello, Ada\n", s.run("skills-fs sh --config greeter.json -c 'cat hello/Ada'"))

	s.write("app.json", "{\n  \"lockTimeout\": 30,\n  \"mounts\": [{ \"path\": \"/motd\", \"kind\": \"blob\", \"date\": \"\" }]\n}")
	output, _ := s.try("skills-fs validate --config app.json")
	assert.Equal(t, example(t, "docs/configuration.md", "text", "app.json:"), strings.ReplaceAll(output, s.dir+"/", ""))
}

func TestClusterOfTheManual(t *testing.T) {
	t.Parallel()
	needTools(t, "flock")
	s, node := newSite(t), clustertest.NewNode(t, "")
	s.mount(regexp.MustCompile(`nats://[^"]*`).ReplaceAllString(example(t, "docs/cluster.md", "jsonc", "deploy.lock"), node.URL()))
	s.write("deploy.sh", "#!/bin/sh\nflock -n mnt/deploy.lock true || echo locked\n")
	assert.Equal(t, "resize cat.png\nlocked\n", s.run("chmod +x deploy.sh\n"+example(t, "docs/cluster.md", "sh", "deploy.sh")))
}
