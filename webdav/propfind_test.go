package webdav_test

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/skills-fs/skills-fs/vfs"
	"github.com/skills-fs/skills-fs/webdav"
)

func find(props string) string {
	return `<propfind xmlns="DAV:" xmlns:x="urn:x">` + props + `</propfind>`
}

func TestAChildThatFailsOrHangsHoldsNoListingUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, api("/d/hangs", "hang", ""), api("/d/fails", "fail", ""), listed("/d/slow", "hang"), listed("/d/down", "fail"),
			listed("/d/well", "list"), link("/d/into-slow", "/d/slow/x"), link("/d/into-well", "/d/well/1"))
		children := []string{"/d/", "/d/AGENTS.md", "/d/down/", "/d/fails", "/d/hangs", "/d/into-slow", "/d/into-well", "/d/slow/", "/d/well/"}
		start := time.Now()
		assert.Equal(t, children, s.list("/d", "1"))
		assert.LessOrEqual(t, time.Since(start), 2*time.Second)

		start = time.Now()
		hrefs, byHref := s.do("PROPFIND", "/d", "").multistatus()
		assert.LessOrEqual(t, time.Since(start), 4*time.Second)
		assert.Equal(t, append(children, "/d/well/1", "/d/well/2"), hrefs)
		assert.Contains(t, byHref["/d/slow/"].status, "504")
		assert.Contains(t, byHref["/d/down/"].status, "503")

		s.do("PROPFIND", "/d/down", "", "Depth", "1").fails(503, "EHOSTDOWN")
		s.do("PROPFIND", "/d/down", "").fails(503, "EHOSTDOWN")
		time.Sleep(time.Minute) // the listing that was given up on reaches its deadline
	})
}

func TestDepthInfinityIsBounded(t *testing.T) {
	s := newSiteWith(t, vfs.Config{}, webdav.Options{MaxDepthEntries: 3}, vfs.Tree{})
	s.write("/mem/a/b/c", "")
	assert.Equal(t, []string{"/mem/", "/mem/a/", "/mem/a/b/", "/mem/a/b/c"}, s.list("/mem", "Infinity"))
	s.write("/mem/a/b/d", "")
	assert.Contains(t, s.do("PROPFIND", "/mem", "").fails(403, "EFBIG").body, "<D:propfind-finite-depth/>")
	s.do("LOCK", "/mem", lockInfo("shared")).fails(403, "EFBIG")
	assert.Len(t, s.list("/app", "1"), 5, "one folder has no bound")
}

func TestPropfindForms(t *testing.T) {
	s := newSite(t)
	s.write("/mem/a.html", "12345")
	s.tag("/mem/a.html", "red")
	ask := func(path, props string) described { return s.do("PROPFIND", path, find(props), "Depth", "0").only() }

	named := ask("/mem/a.html", "<prop><getcontentlength/><getcontenttype/><x:tag/><x:tag/><x:getetag/><xml:lang/><quota-used-bytes/></prop>")
	assert.Equal(t, map[string]string{"getcontentlength": "5", "getcontenttype": "text/html; charset=utf-8", "tag": "red"}, named.values)
	assert.Equal(t, map[string]string{"getetag": "404", "lang": "404", "quota-used-bytes": "404"}, named.refused)

	names := ask("/mem/a.html", "<propname/>").values
	assert.Len(t, names, len(s.props("/mem/a.html")))
	for name, value := range names {
		assert.Empty(t, value, name)
	}
	assert.NotContains(t, s.props("/mem"), "quota-used-bytes")
	assert.Contains(t, ask("/mem", "<allprop/><include><quota-used-bytes/><resourcetype/></include>").values, "quota-used-bytes")
	assert.Equal(t, "4096", s.props("/app/status")["getcontentlength"])
	assert.NotContains(t, s.props("/app/status"), "getetag")

	declared := `<?xml version="1.0" encoding="UTF-16"?>` + find("<prop><x:tag/></prop>")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(declared)
	require.NoError(t, err)
	for _, body := range []string{utf16, "\ufeff" + find("<prop><x:tag/></prop>\r\n")} {
		assert.Equal(t, map[string]string{"tag": "red"}, s.do("PROPFIND", "/mem/a.html", body).only().values)
	}
}

func TestBadXMLIsRefused(t *testing.T) {
	s := newSite(t)
	for _, body := range []string{
		"text", "<propfind/>", find(""), find("<prop/><allprop/>"), find("<prop>"), find("<prop><y:a/></prop>"), find("<allprop/>") + "<a/>",
		find(`<allprop a="" a=""/>`), find(`<allprop xmlns:y=""/>`), find("<prop><x:1/></prop>"), `<propfind xmlns="DAV:"><allprop/>`,
		`<!DOCTYPE a [<!ENTITY e "x">]>` + find("<allprop/>"), `<?xml version="1.0" encoding="koi8-r"?>` + find("<allprop/>"),
		find("<allprop/>" + strings.Repeat("<a>", 100) + strings.Repeat("</a>", 100)),
	} {
		s.do("PROPFIND", "/", body).fails(400, "EINVAL")
	}
	s.do("PROPFIND", "/", "", "Depth", "2").fails(400, "EINVAL")
	s.do("PROPFIND", "/", find("<prop>"+strings.Repeat("<a/>", 300)+"</prop>")).fails(413, "EFBIG")
	s.do("PROPFIND", "/", strings.Repeat(" ", 1<<20)).fails(413, "EFBIG")
	s.do("PROPPATCH", "/mem", "").fails(400, "EINVAL")
	s.do("PROPPATCH", "/mem", update("")).fails(400, "EINVAL")
	s.do("LOCK", "/mem", lockInfo("other")).fails(400, "EINVAL")
}

func TestEveryListedNameCanBeFetched(t *testing.T) {
	s := newSite(t)
	rapid.Check(t, func(t *rapid.T) {
		pieces := rapid.OneOf(rapid.SampledFrom([]string{"%", "%2F", "&", "<", "#", "?", "+", " ", "\n", "\xff", "\\", ":", "\uffff"}), rapid.StringN(1, 3, 12))
		name := strings.Join(rapid.SliceOfN(pieces, 1, 6).Draw(t, "name"), "")
		if strings.ContainsAny(name, "/\x00") || name == "." || name == ".." {
			t.Skip()
		}
		s.do("PUT", "/mem/"+url.PathEscape(name), name).is(201)
		hrefs := s.list("/mem", "1")
		require.Len(t, hrefs, 2)
		require.Equal(t, name, s.do("GET", hrefs[1], "").is(200).body)
		s.do("MOVE", hrefs[1], "", "Destination", "http://example.com"+hrefs[1]+"x").is(201)
		require.NoError(t, s.fs.Remove(s.ctx, "/mem/"+name+"x", vfs.RemoveOptions{}))
	})
}

func TestOnlyFixedListingsAreCachedAndNeverStale(t *testing.T) {
	var listings int
	count := vfs.ObserverFunc(func(op vfs.Operation) {
		if op.Op == vfs.OpList {
			listings++
		}
	})
	mounts := []vfs.MountEntry{{Path: "/host", Kind: vfs.KindHostDir, Root: t.TempDir()}, link("/links/l", "/mem/f")}
	for i := range 500 {
		mounts = append(mounts, blob(fmt.Sprintf("/docs/%03d", i), "x"))
	}
	s := newSiteWith(t, vfs.Config{Observers: []vfs.Observer{count}}, webdav.Options{}, vfs.Tree{Mounts: mounts})
	ask := func(path, body string) string { return s.do("PROPFIND", path, body, "Depth", "1").is(207).body }

	assert.Equal(t, ask("/docs", ""), ask("/docs", ""))
	assert.Equal(t, 1, listings)
	assert.NotContains(t, ask("/docs", find("<prop><getetag/></prop>")), "displayname")
	assert.NotContains(t, ask("/docs", find("<prop><displayname/></prop>")), "getetag")

	require.NoError(t, s.fs.Mount(blob("/docs/new", "x")))
	assert.Contains(t, ask("/docs", ""), "/docs/new")

	locks := find("<prop><lockdiscovery/></prop>")
	assert.NotContains(t, ask("/docs", locks), "activelock")
	require.NoError(t, s.fs.NewLocker().Lock(s.ctx, "/docs/new", vfs.LockOptions{}))
	assert.Contains(t, ask("/docs", locks), "activelock")

	assert.Len(t, s.list("/host", "1"), 1)
	assert.Len(t, s.list("/links", "1"), 1)
	require.NoError(t, os.WriteFile(filepath.Join(mounts[0].Root, "f"), nil, 0o600))
	s.write("/mem/f", "")
	assert.Len(t, s.list("/host", "1"), 2)
	assert.Len(t, s.list("/links", "1"), 2)
}
