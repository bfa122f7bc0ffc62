package command

import (
	"bytes"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"mvdan.cc/sh/v3/shell"
)

type outcome struct {
	status   int
	out, err string
}

func runWith(t *testing.T, input string, argv ...string) outcome {
	var out, err bytes.Buffer
	status := Run(t.Context(), argv, Stdio{strings.NewReader(input), &out, &err})
	return outcome{status, out.String(), err.String()}
}

// words splits a command line as a shell would.
func words(t *testing.T, line string) []string {
	argv, err := shell.Fields(line, func(string) string { return "" })
	require.NoError(t, err)
	return argv
}

func run(t *testing.T, line string) outcome { return runWith(t, "", words(t, line)...) }

func succeeds(t *testing.T, line string) string {
	t.Helper()
	o := run(t, line)
	require.Zero(t, o.status, "%s: %s", line, o.err)
	return o.out
}

func fails(t *testing.T, line string, status int, reason string) {
	t.Helper()
	o := run(t, line)
	assert.Equal(t, status, o.status, line)
	assert.Contains(t, o.err, reason, line)
}

func save(t *testing.T, path, content string) {
	require.NoError(t, os.WriteFile(path, []byte(content), 0o644))
}

func contentOf(path string) string {
	data, _ := os.ReadFile(path) // a missing file is empty
	return string(data)
}

func TestMistakesGetAReasonAndStatusTwo(t *testing.T) {
	t.Chdir(t.TempDir())
	for line, reason := range map[string]string{
		"":                                "Commands:",
		"fsue":                            "did you mean 'fuse'?",
		"mount":                           "did you mean 'fuse'?",
		"skill":                           "did you mean 'skill install'?",
		"valid":                           "did you mean 'validate'?",
		"xyzzy":                           "unknown command \"xyzzy\"\n",
		"help webdab":                     "did you mean 'webdav'?",
		"--config x fuse":                 "comes before its flags",
		"fuse":                            "--mountpoint is needed",
		"fuse mnt":                        `unexpected argument "mnt"`,
		"fuse -mountpont mnt":             "did you mean '--mountpoint'?",
		"fuse --mountpoint":               "needs an argument",
		"fuse --mountpoint m --config ''": "it is empty",
		"sh --profile= -c ls":             "it is empty",
		"sh --log-level loud":             "use debug, info, warn or error",
		"sh --shutdown-timeout 0s":        "more than zero",
		"sh script.sh":                    "give a script with -c",
		"webdav --max-request-size lots":  "like 1048576 or 1MiB",
		"webdav --port 1":                 "did you mean '--addr'?",
		"serve --allow-other":             "needs --mountpoint",
		"serve --mountpoint m --gzip":     "--gzip needs --addr",
		"mcp --programs confined":         "needs --workspace",
		"mcp --workspace . --readonly":    "does not go with --workspace",
		"mcp --workspace . --programs on": "off, confined or always",
		"mcp --workspace . --readable .":  "needs --programs confined",
		"mcp -workspace . -programs always -readable x": "no such file",
		"stop":                  "--pidfile is needed",
		"health --addr nowhere": "write --addr like",
		"validate a b":          "name one configuration",
		"completion csh":        "bash, zsh or fish",
		"skill install":         "--mountpoint is needed",
		"skill install -mountpoint m -user -project .": "choose --user or --project",
	} {
		fails(t, line, exitUsage, reason)
	}
}

func TestHelpExamplesParse(t *testing.T) {
	overview := succeeds(t, "--help")
	for _, c := range commands() {
		assert.Contains(t, overview, c.summary)
		assert.Equal(t, succeeds(t, "help "+c.name), succeeds(t, c.name+" -h"))
		require.NotEmpty(t, c.examples, c.name)
		for _, example := range c.examples {
			example = regexp.MustCompile(` +[>#] .*`).ReplaceAllString(example, "")
			found, rest, err := findCommand(words(t, example))
			require.NoError(t, err)
			assert.Equal(t, c.name, found.name)
			flags, _ := c.flags()
			assert.NoError(t, parseFlags(flags, rest, c.flagsFirst), example)
		}
	}
}

func TestManualHasEveryCommandAndFlag(t *testing.T) {
	manual := contentOf("../../../docs/cli.md")
	if manual == "" {
		t.Skip("the module is outside its repository")
	}
	for _, c := range commands() {
		assert.Contains(t, manual, "`"+c.name)
		flags, _ := c.flags()
		flags.VisitAll(func(f *pflag.Flag) {
			assert.True(t, f.Shorthand != "" || strings.Contains(manual, "--"+f.Name), f.Name)
		})
	}
}

func TestVersion(t *testing.T) {
	assert.Regexp(t, `^skills-fs \S+ go\S+ \w+/\w+\n$`, succeeds(t, "--version"))
}

func TestValidate(t *testing.T) {
	t.Chdir(t.TempDir())
	fails(t, "validate", exitFailure, "skills-fs.json")
	save(t, "bad.json", "{\"mount\": [],\n\"lockTimeout\": 1}")
	o := run(t, "validate bad.json")
	assert.Equal(t, exitFailure, o.status)
	assert.Regexp(t, `^\S*bad.json:1:2: .*\n\S*bad.json:2:\d+: .*\n$`, o.err)

	save(t, "fs.json", `{"auditLog": "mnt/audit", "skillsRoot": "skills", "providers": [{"id": "p", "command": ["./missing"]}]}`)
	o = run(t, "validate -config fs.json")
	assert.Equal(t, outcome{0, "fs.json is valid: 1 provider, 0 skills, 1 warning\n", o.err}, o)
	assert.Contains(t, o.err, "warning: the program is missing")
	assert.NoDirExists(t, "skills")
	fails(t, "validate fs.json --mountpoint mnt", exitFailure, "would hide it")
}

func TestInitNeverOverwrites(t *testing.T) {
	t.Chdir(t.TempDir())
	assert.Contains(t, succeeds(t, "init --config 'my app.json'"), "--config 'my app.json' ")
	assert.Contains(t, succeeds(t, "validate 'my app.json'"), "0 warnings")
	save(t, defaultConfig, "mine")
	fails(t, "init", exitFailure, "left as it is")
	assert.Equal(t, "mine", contentOf(defaultConfig))
	fails(t, "init --config missing/fs.json", exitFailure, "missing")
	assert.Contains(t, run(t, "sh -c :").err, "add --config skills-fs.json")
}

func TestSkillInstall(t *testing.T) {
	project, home := t.TempDir(), t.TempDir()
	t.Chdir(project)
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	save(t, "fs.json", `{"skillsRoot": "root", "skills": [{"name": "a", "description": "A."}, {"name": "b", "description": "B."}]}`)
	const install = "skill install --config fs.json --mountpoint mnt "

	succeeds(t, install+"--user b")
	assert.FileExists(t, home+"/.agents/skills/b/SKILL.md")
	assert.NoDirExists(t, home+"/.agents/skills/a")
	assert.NoDirExists(t, ".agents")
	fails(t, install+"c", exitFailure, "has a, b")
	fails(t, install+"--project missing", exitFailure, "missing")

	assert.Equal(t, 4, strings.Count(succeeds(t, install), "Installed"))
	save(t, ".claude/skills/a/SKILL.md", "edited")
	fails(t, install+"--mountpoint elsewhere", exitFailure, "SKILL.md as it is")
	assert.Equal(t, "edited", contentOf(".claude/skills/a/SKILL.md"))
	assert.Contains(t, contentOf(".agents/skills/a/SKILL.md"), "elsewhere")
	assert.NoDirExists(t, "root")

	require.NoError(t, os.Mkdir("My App", 0o755))
	save(t, "My App/fs.json", `{"mounts": [{"path": "/notes", "kind": "memory"}]}`)
	succeeds(t, "skill install --config 'My App/fs.json' --mountpoint mnt")
	assert.Contains(t, contentOf(".claude/skills/my-app/SKILL.md"), "notes")
}

func TestSh(t *testing.T) {
	assert.Equal(t, outcome{3, "-config|a b\n", "oops\n"}, run(t, `sh -c 'echo "$1|$2"; echo oops >&2; exit 3' name -config 'a b'`))
	assert.Equal(t, outcome{0, "hello\n", ""}, runWith(t, "hello", "sh", "-c", "cat > general/say; grep -o hello general/say"))
	assert.Equal(t, outcome{4, "/scratch\n", ""}, runWith(t, "cd scratch\npwd\nexit 4\necho no\n", "sh"))
	assert.Equal(t, outcome{}, runWith(t, "echo no", "sh", "-c", ""))
	fails(t, `sh --readonly -c 'echo hello > general/say'`, 1, "Read-only")
	fails(t, `sh -c 'f() { f; }; f'`, 137, "skills-fs: ")
	fails(t, `sh --config missing.json -c ls`, exitFailure, "missing.json")
}
