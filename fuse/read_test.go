//go:build linux

package fuse_test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/skills-fs/skills-fs/fuse"
	"github.com/skills-fs/skills-fs/vfs"
	"github.com/stretchr/testify/require"
)

// response is JSON lines of exactly size bytes, which differ with call.
func response(call, size int) []byte {
	var text []byte
	for len(text) < size-200 {
		text = fmt.Appendf(text, `{"call":%d,"at":%d,"pad":"%050d"}`+"\n", call, len(text), 0)
	}
	return fmt.Appendf(text, "%q\n", strings.Repeat("x", size-len(text)-3))
}

// readers each print the file "data" as they got it.
var readers = map[string]string{
	"cat":               `cat data`,
	"head":              `head -c 9999999 data`,
	"tail":              `tail -c 9999999 data`,
	"tail -n":           `tail -n 999999 data`,
	"tac":               `tac data | tac`,
	"cp":                `cp data $OUT/f; cat $OUT/f`,
	"cp in the mount":   `cp data scratch/$$; cat scratch/$$; rm -f scratch/$$`,
	"tar":               `tar cf - data | tar xOf -`,
	"jq":                `jq -c . data`,
	"rg":                `rg -N '' data`,
	"dd":                `dd if=data bs=4099 status=none`,
	"bash":              `printf '%s\n' "$(<data)"`,
	"python read":       `python3 -c 'import sys; sys.stdout.buffer.write(open("data", "rb").read())'`,
	"python copyfile":   `python3 -c 'import shutil, sys; shutil.copyfile("data", sys.argv[1])' $OUT/f; cat $OUT/f`,
	"node readFileSync": `node -e 'fs.writeFileSync(process.argv[1], fs.readFileSync("data"))' $OUT/f; cat $OUT/f`,
	"node readFile":     `node -e 'fs.promises.readFile("data").then(d => fs.writeFileSync(process.argv[1], d))' $OUT/f; cat $OUT/f`,
	"node copyFile":     `node -e 'fs.promises.copyFile("data", process.argv[1])' $OUT/f; cat $OUT/f`,
}

func TestEveryReaderGetsExactlyOneResponse(t *testing.T) {
	needTools(t, "jq", "rg", "python3", "node")
	m := mount(t)
	for _, size := range []int{479, scaled(320_000), scaled(2 << 20)} {
		latest := func() []byte { calls := len(m.calls("data")); return response(calls, size+calls) }
		m.on("data", func(context.Context, vfs.Request) ([]byte, error) { return latest(), nil })
		for name, script := range readers {
			before := len(m.calls("data"))
			got := m.sh(script)
			require.Len(t, m.calls("data"), before+1, name)
			require.True(t, bytes.Equal(latest(), []byte(got)), "%s got %d bytes of about %d", name, len(got), size)
		}
		got := m.sh(`wc -c < data`)
		require.Equal(t, fmt.Sprintln(len(latest())), got)
	}
}

func TestConcurrentReadersNeverSeeEachOthersSnapshots(t *testing.T) {
	needTools(t, "python3")
	m := mount(t)
	var calls atomic.Int64
	sizeOf := func(call int) int { return 1000 + call*7919%300_000 }
	m.on("data", func(context.Context, vfs.Request) ([]byte, error) {
		call := int(calls.Add(1))
		return response(call, sizeOf(call)), nil
	})
	got := strings.Fields(m.sh(`python3 -c '
import concurrent.futures as c, hashlib, shutil, sys
def copy(i):
    return hashlib.sha256(open(shutil.copyfile("data", f"{sys.argv[1]}/{i}"), "rb").read()).hexdigest()
print(*c.ThreadPoolExecutor(12).map(copy, range(` + fmt.Sprint(scaled(300)) + `)))' $OUT`))
	var want []string
	for call := 1; call <= scaled(300); call++ {
		want = append(want, fmt.Sprintf("%x", sha256.Sum256(response(call, sizeOf(call)))))
	}
	require.ElementsMatch(t, want, got)
}

func TestAFileCanBeReopenedThroughItsDescriptor(t *testing.T) {
	m := mount(t)
	m.says("data", "text\n")
	require.Equal(t, "text\n", m.sh(`cat /dev/stdin < data`))
}

func TestModificationTimeFollowsTheContent(t *testing.T) {
	m := mount(t)
	m.says("data", "one")
	const look = `stat -c %.9Y data; cat data > /dev/null; stat -c %.9Y data`
	first := strings.Fields(m.sh(look))
	require.Equal(t, first[0], first[1])
	require.Greater(t, first[0], "1700000000")
	require.Equal(t, first, strings.Fields(m.sh(look)))
	m.says("data", "two")
	changed := strings.Fields(m.sh(look))
	require.Greater(t, changed[1], changed[0])
}

func TestLookingNeverActsOrTakes(t *testing.T) {
	needTools(t, "rg", "tree")
	m := mount(t)
	m.write("/queue", "kept\n")
	m.sh(`ls -lR . > /dev/null; find . -type f -size +0 > /dev/null; du -s .; tree -a > /dev/null
		grep -r x . > /dev/null; rg x . > /dev/null; cp -r . $OUT/copy; chmod -R u+r $OUT/copy; tar cf $OUT/t .`)
	require.Zero(t, m.actions())
	require.Empty(t, m.calls("send"))
	require.Equal(t, "kept\n", m.sh(`cat queue`))
}

func TestDotNamesBindOnlyIfListed(t *testing.T) {
	m := mount(t)
	m.says("groups", `["123", ".real"]`)
	require.Contains(t, m.fails(`ls groups/.git`), "No such file")
	require.Contains(t, m.fails(`cat groups/.git/info`), "No such file")
	m.sh(`cat groups/.real/info groups/unlisted/info`)
	require.Equal(t, []string{`{"group_id":".real"}`, `{"group_id":"unlisted"}`}, m.calls("info"))
}

func TestALongListingIsOneCall(t *testing.T) {
	m := mount(t)
	for _, count := range []int{1000, scaled(25_000)} {
		names := make([]string, count)
		for i := range names {
			names[i] = fmt.Sprintf(`"g%d"`, i)
		}
		m.says("groups", "["+strings.Join(names, ",")+"]")
		before := len(m.calls("groups"))
		require.Equal(t, fmt.Sprintln(count), m.sh(`ls -l groups | grep -c '^d.* g[0-9]*$'`))
		require.Len(t, m.calls("groups"), before+1)
	}
}

func TestAFileHidesTheMountsBelowIt(t *testing.T) {
	m := mount(t)
	require.Equal(t, `{"id":"7"}`+"\n", m.sh(`cat a/7`))
	require.Contains(t, m.fails(`echo '{}' > a/7/reply/text`), "Not a directory")
}

func TestEverySpellingOfAPathResolves(t *testing.T) {
	m := mount(t)
	require.Equal(t, "x\nx\nx\ndots\nworld\n../hello\n",
		m.sh(`ls $M/ dir dir/ > /dev/null; cat dir//x dir/../dir/x ./dir/./x dir/..foo dir/greeting; readlink dir/greeting`))
}

func TestAFailedReadOrListingIsAnErrorAndNotRepeated(t *testing.T) {
	m := mount(t)
	for code, text := range map[syscall.Errno]string{
		syscall.ENOENT: "No such file", syscall.EHOSTDOWN: "Host is down", syscall.ENOSYS: "Input/output", syscall.ESTALE: "Input/output",
	} {
		fail := func(context.Context, vfs.Request) ([]byte, error) { return nil, vfs.Errorf(code, "the reason") }
		m.on("data", fail)
		m.on("groups", fail)
		before := len(m.calls("data"))
		require.Contains(t, m.fails(`cat data`), text)
		require.Len(t, m.calls("data"), before+1)
		require.Contains(t, m.fails(`ls groups`), text)
		require.Contains(t, m.sh(`cat sys/error`), "the reason")
	}
	require.Equal(t, "world\n", m.sh(`cat hello`))
}

func TestOpenFilesHaveABudget(t *testing.T) {
	m := mountWith(t, vfs.Config{MaxOpenHandles: 2}, fuse.Options{})
	require.Contains(t, m.fails(`exec 3<hello 4<hello; cat hello`), "Too many open files")
	m.settle()
	require.Equal(t, "world\n", m.sh(`cat hello`))
}

func TestOtherUsersAreHeldToThePermissionBitsAndTheirOwnResults(t *testing.T) {
	needRoot(t)
	needTools(t, "setpriv")
	m := mountWith(t, vfs.Config{DefaultUID: 1000, DefaultGID: 50}, fuse.Options{AllowOther: true},
		vfs.MountEntry{Path: "/private", Kind: vfs.KindDir, Mode: 0o750},
		vfs.MountEntry{Path: "/private/secret", Kind: vfs.KindBlob, BlobData: []byte("s\n")},
		vfs.MountEntry{Path: "/open", Kind: vfs.KindAPI, Provider: "app", Write: "open", Mode: 0o666})
	const other, member = `setpriv --reuid 2000 --regid 2000 --clear-groups `, `setpriv --reuid 2001 --regid 2001 --groups 7,50 `
	require.Equal(t, "s\n", m.sh(member+`cat private/secret`))
	require.Contains(t, m.fails(other+`stat private/secret`), "Permission denied")
	require.Contains(t, m.fails(other+`ls private`), "Permission denied")
	require.Contains(t, m.fails(other+`sh -c 'echo {} > send'`), "Permission denied")
	m.fails(other + `test -w send`)
	require.NotContains(t, m.sh(`echo '{"mine": 1}' > open; `+other+`cat open sys/result`), "mine")
}
