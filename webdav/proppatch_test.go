package webdav_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/vfs"
	"github.com/skills-fs/skills-fs/webdav"
)

func TestAStoredPropertyComesBackAsItWas(t *testing.T) {
	s := newSite(t)
	s.do("PROPPATCH", "/mem", update(`<D:set xml:lang="de" xmlns:q="urn:q"><D:prop>`+
		`<x:note q:a="&lt;">a<q:b/><![CDATA[<c>]]><!-- d -->é</x:note><D:displayname>Scratch</D:displayname></D:prop></D:set>`)).is(207)
	assert.Contains(t, s.do("PROPFIND", "/mem", "").body,
		`<x:note q:a="&lt;" xml:lang="de" xmlns:D="DAV:" xmlns:q="urn:q" xmlns:x="urn:x">a<q:b></q:b>&lt;c&gt;é</x:note>`)
	assert.Equal(t, "Scratch", s.props("/mem")["displayname"])
}

func TestAPatchIsWholeOrNothing(t *testing.T) {
	s := newSite(t)
	patch := func(instructions string) map[string]string {
		return s.do("PROPPATCH", "/mem", update(instructions)).only().refused
	}
	assert.Equal(t, map[string]string{"a": "424", "getetag": "403"}, patch(set("a", "1")+"<D:set><D:prop><D:getetag/></D:prop></D:set>"))
	assert.Equal(t, map[string]string{"a": "507", "b": "507"}, patch(set("a", "1")+set("b", strings.Repeat("x", 70_000))))
	assert.NotContains(t, s.props("/mem"), "a")
	s.do("PROPPATCH", "/hello.txt", update(set("a", "1"))).fails(403, "EACCES")
}

func TestStoredPropertiesAreBounded(t *testing.T) {
	root := t.TempDir()
	s := newSiteWith(t, vfs.Config{}, webdav.Options{MaxPropertyBytes: 2000}, vfs.Tree{Mounts: []vfs.MountEntry{{Path: "/host", Kind: vfs.KindHostDir, Root: root}}})
	value := strings.Repeat("x", 1000)
	for _, name := range []string{"a", "b", "c"} {
		s.write("/host/"+name, "")
	}
	s.tag("/host/a", value)
	assert.Equal(t, "507", s.do("PROPPATCH", "/host/b", update(set("tag", value))).only().refused["tag"])
	s.do("COPY", "/host/a", "", "Destination", "/host/copy").fails(507, "EDQUOT")
	s.do("DELETE", "/host/a", "").is(204)
	s.tag("/host/b", value)
	require.NoError(t, os.Remove(filepath.Join(root, "b")))
	s.tag("/host/c", value)
}

func TestStoredPropertiesFollowTheirFile(t *testing.T) {
	s := newSite(t, vfs.MountEntry{Path: "/other", Kind: vfs.KindMemory}, link("/alias", "/mem"))
	tag := func(path string) string { return s.props(path)["tag"] }
	s.write("/mem/a/f", "")
	s.write("/mem/ab", "")
	s.tag("/alias/a", "folder")
	s.tag("/mem/a/f", "file")
	s.tag("/mem/ab", "neighbour")
	s.do("PUT", "/mem/a/f", "new content").is(204)

	s.do("COPY", "/mem/a", "", "Destination", "/mem/b").is(201)
	s.do("MOVE", "/mem/a", "", "Destination", "/alias/c").is(201)
	s.do("MOVE", "/mem/b", "", "Destination", "/other/d").is(201)
	assert.Equal(t, []string{"folder", "file", "folder", "file", "neighbour"}, []string{tag("/mem/c"), tag("/alias/c/f"), tag("/other/d"), tag("/other/d/f"), tag("/mem/ab")})

	s.do("DELETE", "/mem/c", "").is(204)
	require.NoError(t, s.fs.Remove(s.ctx, "/other/d", vfs.RemoveOptions{Recursive: true}))
	for _, dir := range []string{"/mem/a", "/mem/b", "/mem/c", "/other/d"} {
		s.write(dir+"/f", "")
		assert.Empty(t, tag(dir)+tag(dir+"/f"), dir)
	}
	for _, method := range []string{"COPY", "MOVE"} {
		s.tag("/mem/ab", "replaced")
		s.do(method, "/mem/a/f", "", "Destination", "/mem/ab").is(204)
		assert.Empty(t, tag("/mem/ab"), method)
	}
}

func TestARemovalIsNoticedInAFloodOfEvents(t *testing.T) {
	s := newSite(t)
	s.write("/mem/f", "")
	s.tag("/mem/f", "old")
	for i := range 17_000 {
		s.write("/app/events", fmt.Sprintln(i))
	}
	require.NoError(t, s.fs.Remove(s.ctx, "/mem/f", vfs.RemoveOptions{}))
	s.list("/mem", "0")
	s.write("/mem/f", "")
	assert.NotContains(t, s.props("/mem/f"), "tag")
}
