package webdav_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/vfs"
	"github.com/skills-fs/skills-fs/webdav"
)

func usersSite(t *testing.T) (anonymous, admin, guest *site) {
	s := newSiteWith(t, vfs.Config{}, webdav.Options{}, vfs.Tree{
		Mounts: []vfs.MountEntry{blob("/docs/public", "p"), blob("/docs/secret", "s"), link("/mem-link", "/mem/secret")},
		Users:  []vfs.User{{Name: "admin", Password: "a"}, {Name: "guest", Password: "g", Profile: "guest"}},
		Profiles: map[string]vfs.Profile{"guest": {
			Read:  []string{"/docs/public", "/mem/seen", "/mem-link"},
			Write: []string{"/app/send", "/mem/shared/**"},
		}},
	})
	for _, path := range []string{"/mem/secret", "/mem/seen", "/mem/shared/f"} {
		s.write(path, "content")
	}
	return s, s.as("admin"), s.as("guest")
}

func TestWithUsersEveryRequestSignsIn(t *testing.T) {
	anonymous, _, _ := usersSite(t)
	for _, method := range []string{"OPTIONS", "GET", "PROPFIND", "PUT"} {
		anonymous.do(method, "/hello.txt", "").fails(403, "EACCES")
	}
}

func TestResultsBelongToTheUser(t *testing.T) {
	_, admin, guest := usersSite(t)
	onConnection := func() *site {
		s, caller := *admin, admin.fs.Owner()
		caller.User, caller.Sessions = "admin", vfs.NewSession()
		s.ctx = vfs.WithCaller(s.ctx, caller)
		return &s
	}
	first, second := onConnection(), onConnection()
	first.do("PUT", "/app/send", `{"n":1}`).is(204)
	second.do("PUT", "/app/send", `{"n":2}`).is(204)
	assert.JSONEq(t, `{"did":{"n":2}}`, first.do("GET", "/app/send", "").body)
	assert.NotContains(t, guest.do("GET", "/app/send", "").is(200).body, "did")
}

func TestNothingLeaksToAnotherProfile(t *testing.T) {
	_, admin, guest := usersSite(t)
	assert.Len(t, admin.list("/docs", "1"), 3)
	assert.Equal(t, []string{"/docs/", "/docs/public"}, guest.list("/docs", "1"))
	for _, path := range []string{"/mem", "/mem/secret", "/mem/seen", "/mem/shared/f"} {
		admin.tag(path, "secret")
	}
	token := admin.lock("/mem/secret")
	guest.do("COPY", "/mem/seen", "", "Destination", "/mem/shared/copy").is(201)
	guest.tag("/mem/shared/f", "own")
	guest.do("MOVE", "/mem/shared/f", "", "Destination", "/mem/shared/g").is(201)
	assert.Equal(t, "secret", admin.props("/mem/shared/g")["tag"])
	assert.Equal(t, "own", guest.props("/mem/shared/g")["tag"])
	assert.NotContains(t, guest.do("PROPFIND", "/", "").is(207).body, "secret")
	assert.NotContains(t, guest.do("GET", "/mem/", "").is(200).body, "secret")

	for method, body := range map[string]string{
		"GET": "", "PUT": "x", "DELETE": "", "MKCOL": "", "PROPFIND": "", "PROPPATCH": update(set("a", "b")), "LOCK": lockInfo("shared"), "COPY": "", "UNLOCK": "",
	} {
		status := func(path string) int {
			return guest.do(method, path, body, "Destination", "/mem/shared/x", "Lock-Token", "<urn:guess>").status
		}
		assert.Equal(t, status("/mem/missing"), status("/mem/secret"), method)
		assert.GreaterOrEqual(t, status("/mem-link"), 400, method)
	}
	admin.do("UNLOCK", "/mem/secret", "", "Lock-Token", token).is(204)
}

func TestALinkInAProfilesListingIsNeitherStaleNorSlow(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSiteWith(t, vfs.Config{}, webdav.Options{}, vfs.Tree{
			Mounts:   []vfs.MountEntry{link("/d/l", "/mem/l"), blob("/secret", ""), listed("/slow", "hang"), link("/e/l", "/slow/x")},
			Users:    []vfs.User{{Name: "guest", Password: "g", Profile: "guest"}},
			Profiles: map[string]vfs.Profile{"guest": {Read: []string{"/d/**", "/e/**", "/mem/**", "/slow/**"}}},
		})
		guest := s.as("guest")
		require.NoError(t, s.fs.Symlink(s.ctx, "/secret", "/mem/l"))
		assert.NotContains(t, guest.list("/d", "1"), "/d/l")
		require.NoError(t, s.fs.Remove(s.ctx, "/mem/l", vfs.RemoveOptions{}))
		s.write("/mem/l", "")
		assert.Contains(t, guest.list("/d", "1"), "/d/l")

		start := time.Now()
		assert.Contains(t, guest.list("/e", "1"), "/e/l")
		assert.LessOrEqual(t, time.Since(start), 4*time.Second)
		time.Sleep(time.Minute) // the listing that was given up on reaches its deadline
	})
}

func TestALockIsItsUsersAlone(t *testing.T) {
	_, admin, guest := usersSite(t)
	token := admin.lock("/mem/shared/f")
	assert.Contains(t, admin.props("/mem/shared/f")["lockdiscovery"], token[1:len(token)-1])
	seen := guest.props("/mem/shared/f")["lockdiscovery"]
	assert.Contains(t, seen, "exclusive")
	assert.NotRegexp(t, "uuid|the owner", seen)
	guest.do("PUT", "/mem/shared/f", "x", "If", "("+token+")").fails(423, "EAGAIN")
	guest.do("LOCK", "/mem/shared/f", "", "If", "("+token+")").is(412)
	guest.do("UNLOCK", "/mem/shared/f", "", "Lock-Token", token).fails(403, "EPERM")
	guest.do("LOCK", "/mem/seen", lockInfo("shared")).fails(403, "EACCES")
}
