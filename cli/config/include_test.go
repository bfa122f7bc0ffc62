package config

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestIncludes(t *testing.T) {
	for include, want := range map[string]string{
		"d/b.json":           "/b",
		"d/*.json":           "/a /b",
		"./d/{b,a}.json":     "/a /b",
		"d/**/*.json":        "/a /b /deep",
		"*.json":             "/top",
		"~/d/[a].json":       "/a",
		"x [1]/o.json":       "/odd",
		"${ODD}/o.json":      "/odd",
		"${ODD}/*.json":      "/odd",
		"${NONE:-d/a*}":      "/a",
		`x \\[1\\]/*.json`:   "/odd",
		"d/sub/../sub/*.js*": "/deep",
	} {
		t.Run(include, func(t *testing.T) {
			dir := files{
				"c.json": withDir("/main", include), "top.json": withDir("/top"),
				"d/b.json": withDir("/b"), "d/a.json": withDir("/a"), "d/sub/deep.json": withDir("/deep"),
				"d/.#a.json": "an editor's lock", "d/folder.json/x": "",
				"x [1]/o.json": withDir("/odd"), "x 1/o.json": withDir("/wrong"),
			}.write(t)
			require.NoError(t, os.Symlink("..", "d/sub/loop"))
			c := mustLoad(t, "HOME="+dir, "ODD=x [1]")
			assert.Equal(t, "/main "+want, strings.Join(pathsOf(c), " "))
			assert.Empty(t, c.Warnings)
		})
	}
}

func TestAFileReachedTwiceCountsOnce(t *testing.T) {
	files{
		"c.json": withDir("/c", "a.json", "b.json", "soft.json", "hard.json", "*.json"),
		"a.json": withDir("/a", "d.json"), "b.json": withDir("/b", "./d.json"), "d.json": withDir("/d"),
	}.write(t)
	require.NoError(t, os.Symlink("d.json", "soft.json"))
	require.NoError(t, os.Link("d.json", "hard.json"))
	assert.Equal(t, []string{"/c", "/a", "/d", "/b"}, pathsOf(mustLoad(t)))
}

func TestAGlobWithoutMatchesIsAWarning(t *testing.T) {
	files{"c.json": withDir("/c", "conf.d/*.json")}.write(t)
	requireProblems(t, mustLoad(t).Warnings, `c.json:1:15: "conf.d/*.json" matches no file`)
}

func TestIncludeFaults(t *testing.T) {
	including := func(text string) files { return files{"c.json": withDir("/c", "a.json"), "a.json": text} }
	both := func(main, other string) files {
		return files{"c.json": `{"includes": ["a.json"], ` + main + `}`, "a.json": `{` + other + `}`}
	}
	for want, f := range map[string]files{
		"c.json: cannot use": {},
		"a.json:1:15: include cycle: c.json includes a.json includes c.json": including(withDir("/a", "c.json")),
		"cycle: a.json includes a.json;":                                     including(withDir("/a", "a.json")),
		"it is a folder, not a file":                                         including(withDir("/a", ".")),
		`"[a" is not a valid glob`:                                           including(withDir("/a", "[a")),
		"the variable DIR is not set":                                        including(withDir("/a", "$DIR/*")),
		"another user's home":                                                including(withDir("/a", "~ann/*")),
		"cannot be set in an included file":                                  including(`{"limits": {"config": 99}}`),
		`a.json:1:17: "serialQueue" has another value at c.json:1:41`:        both(`"serialQueue": 2`, `"serialQueue": 3`),
		`a.json:1:15: the profile "p" is already defined at c.json`:          both(`"profiles": {"p": {}}`, `"profiles": {"p": {}}`),
		`with "a.json" the configuration is larger than the limit of 99 B`:   both(`"limits": {"config": 99}`, strings.Repeat(" ", 60)),
		`with "c.json" the configuration is larger than the limit of 9 B`:    both(`"limits": {"config": 9}`, ""),
		"nested more than 0 deep":                                            both(`"limits": {"includeDepth": 0}`, ""),
	} {
		t.Run(want, func(t *testing.T) {
			f.write(t)
			_, err := Load("c.json", withEnv())
			requireProblems(t, err, want)
		})
	}
}

func TestFilesMayAgreeOnASetting(t *testing.T) {
	files{"c.json": `{"includes": ["a.json"], "lockTimeout": "1m"}`, "a.json": `{"lockTimeout": "60s"}`}.write(t)
	assert.Equal(t, "1m0s", mustLoad(t).FS.LockTimeout.String())
}

func TestDefaultDepthLimit(t *testing.T) {
	f := files{"33.json": "{}"}
	for i := range 33 {
		f[fmt.Sprint(i, ".json")] = fmt.Sprintf(`{"includes": ["%d.json"]}`, i+1)
	}
	f.write(t)
	_, err := Load("1.json", Options{})
	require.NoError(t, err)
	_, err = Load("0.json", Options{})
	requireProblems(t, err, "32.json:1:15: includes are nested more than 32 deep")
}

func TestDefaultSizeLimit(t *testing.T) {
	full := "{}" + strings.Repeat(" ", 16<<20-2)
	files{"full.json": full, "c.json": `{"includes": ["full.json"], "limits": {"config": "17MiB"}}`, "huge.json": ""}.write(t)
	_, err := Load("full.json", Options{})
	require.NoError(t, err)
	mustLoad(t)

	_, err = parse(full + " ")
	requireProblems(t, err, "larger than the limit of 16 MiB")
	require.NoError(t, os.Truncate("huge.json", 1<<36)) // sparse, and refused unread
	_, err = Load("huge.json", Options{})
	requireProblems(t, err, "larger than the limit of 16 MiB")
}
