package webdav

import (
	"context"
	"io/fs"
	"path"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/skills-fs/skills-fs/vfs"
)

// patience is how long a listing waits for the providers of what is in it.
const patience = 2 * time.Second

// member is an entry of a folder.
type member struct {
	resource
	link bool
	// withheld says why a client that fetches everything must not learn its URL.
	withheld string
	// err says why a walk could not see into it, or why it could not be copied.
	err      error
	children []member // once a walk has seen into it
}

// The reasons to withhold a member.
const (
	withheldStream = "stream"
	withheldLoop   = "loop"
	withheldBroken = "broken link"
)

func (m *member) name() string { return m.path[strings.LastIndexByte(m.path, '/')+1:] }

// entries lists a folder, and follows no link in it.
func (q *request) entries(ctx context.Context, dir *resource) ([]member, error) {
	if dir.info.Content == vfs.ContentStatic {
		// Only a member can make such a listing wait: a backend, or a link that a profile might hide.
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, patience)
		defer cancel()
	}
	entries, err := q.client.ReadDir(ctx, dir.path)
	members := make([]member, len(entries))
	for i, entry := range entries {
		m := &members[i]
		m.real, m.info = entry.Path(), entry.Info()
		if m.path = m.real; dir.path != dir.real {
			m.path = path.Join(dir.path, entry.Name)
		}
		m.link = m.info.Mode&fs.ModeSymlink != 0
	}
	return members, err
}

// follow puts in place of each link what it leads to.
func (q *request) follow(ctx context.Context, members []member) {
	var links []*member
	for i := range members {
		if m := &members[i]; m.link && m.info.Kind == vfs.KindStream {
			m.withheld = withheldStream
		} else if m.link {
			links = append(links, m)
		}
	}
	concurrently(links, func(m *member) {
		target, err := q.resolve(ctx, m.path)
		switch code := vfs.Code(err); {
		case isMissing(err) || code == syscall.ELOOP || code == syscall.EACCES:
			m.withheld = withheldBroken
		case err != nil:
			// It stays in sight, and whoever fetches it gets the failure.
			m.info.Content, m.info.Size = vfs.ContentSnapshot, vfs.NominalSize
		case target.info.Content == vfs.ContentFlow:
			m.withheld = withheldStream
		case target.isDir() && q.onTheWay(ctx, target.real, path.Dir(m.path)):
			m.withheld = withheldLoop
		default:
			m.resource = target
		}
	})
}

// onTheWay reports whether the folder real holds any folder that the path dir
// passes through, so that a client that entered it could come back.
func (q *request) onTheWay(ctx context.Context, real, dir string) bool {
	for ; ; dir = path.Dir(dir) {
		passed, err := q.client.RealPath(ctx, dir)
		if err != nil || within(passed, real) {
			return true
		}
		if passed == dir {
			return false // no link lies above, and real holds none of those folders if not this one
		}
	}
}

// concurrently keeps one provider that hangs from using up the time of the others.
func concurrently(members []*member, do func(*member)) {
	var group errgroup.Group
	group.SetLimit(16)
	for _, m := range members {
		group.Go(func() error { do(m); return nil })
	}
	_ = group.Wait() // none fails
}

// members lists a folder as WebDAV sees it.
func (q *request) members(dir *resource) ([]member, error) {
	members, err := q.entries(q.ctx, dir)
	if slices.ContainsFunc(members, func(m member) bool { return m.link }) {
		ctx, cancel := context.WithTimeout(q.ctx, patience)
		defer cancel()
		q.follow(ctx, members)
	}
	return members, err
}
