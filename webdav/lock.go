package webdav

import (
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/skills-fs/skills-fs/vfs"
)

// Every lock expires, as its client may have crashed.
const (
	defaultLockTimeout = 10 * time.Minute
	maxLockTimeout     = time.Hour
	maxOwnerBytes      = 4 << 10
)

// parseTimeout takes the first choice of a Timeout header that it knows.
func parseTimeout(header string) time.Duration {
	for choice := range strings.SplitSeq(strings.ToLower(header), ",") {
		choice = strings.TrimSpace(choice)
		digits, inSeconds := strings.CutPrefix(choice, "second-")
		switch seconds, err := strconv.ParseUint(digits, 10, 32); {
		case choice == "infinite", inSeconds && errors.Is(err, strconv.ErrRange):
			return maxLockTimeout
		case inSeconds && err == nil:
			return min(time.Duration(max(seconds, 1))*time.Second, maxLockTimeout)
		}
	}
	return defaultLockTimeout
}

func parseLockInfo(body *element) (l lock, err error) {
	scope := body.child("lockscope")
	if l.shared = scope.child("shared") != nil; l.shared == (scope.child("exclusive") != nil) || body.child("locktype").child("write") == nil {
		return l, invalid("a lockinfo needs a lockscope, exclusive or shared, and the locktype write")
	}
	if owner := body.child("owner"); owner != nil {
		if l.owner = owner.standalone(); len(l.owner) > maxOwnerBytes {
			return l, vfs.Errorf(syscall.EFBIG, "the owner of a lock can take %d bytes", maxOwnerBytes)
		}
	}
	return l, nil
}

// newToken returns a version 4 UUID, as RFC 4918 advises.
func newToken() string {
	var id [16]byte
	rand.Read(id[:])
	id[6], id[8] = id[6]&0x0f|0x40, id[8]&0x3f|0x80
	return fmt.Sprintf("urn:uuid:%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:])
}

func (q *request) lock() error {
	body, err := q.readXML("lockinfo")
	if err != nil {
		return err
	}
	r, err := q.locate(q.path)
	if err == nil {
		err = q.check(&r, r.etag())
	}
	if err != nil {
		return err
	}
	timeout := parseTimeout(q.header("Timeout"))
	if body == nil {
		return q.refresh(&r, timeout)
	}
	depth, err := q.depth("0")
	if err != nil {
		return err
	}
	l, err := parseLockInfo(body)
	if err != nil {
		return err
	}
	turn, err := q.takeTurn(r.real) // so that no write lands after the lock is granted
	if err != nil {
		return err
	}
	defer turn.Close()
	if r, err = q.locate(q.path); err != nil {
		return err
	}
	status := http.StatusOK
	if r.absent {
		if status, err = http.StatusCreated, q.reserve(&r); err != nil {
			return err
		}
	} else if err := q.client.Access(q.ctx, q.path, vfs.AccessWrite); err != nil {
		return err // or a reader could shut out the writers
	}
	l.token, l.who, l.root, l.href, l.deep = newToken(), q.who, r.real, q.href(q.path, r.isDir()), depth == infinity
	g := &grant{lock: l, locker: q.client.NewLocker(), held: map[string]bool{}}
	if err = q.hold(g, &r); err == nil {
		err = q.locks.add(g, timeout)
	}
	if err != nil {
		g.locker.Close()
		if status == http.StatusCreated {
			_ = q.client.Remove(q.ctx, q.path, vfs.RemoveOptions{}) // the refusal matters more
		}
		return err
	}
	l.expires = time.Now().Add(timeout)
	q.w.Header().Set("Lock-Token", "<"+l.token+">")
	q.sendLock(status, l)
	return nil
}

// reserve makes the empty file that a lock on an unused name stands for.
func (q *request) reserve(r *resource) error {
	if err := q.unlocked(r); err != nil {
		return err
	}
	file, err := q.client.Open(q.ctx, r.path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return q.creating(r.path, err)
	}
	q.props.drop(r.real, false)
	return file.Close(q.ctx)
}

// hold takes the filesystem's locks on r and, for a deep lock, on what is below it.
func (q *request) hold(g *grant, r *resource) error {
	g.held[r.real] = true
	if g.deep && r.isDir() {
		members, err := q.below(r, walk{limit: q.opts.MaxDepthEntries})
		if errors.Is(err, errTooMany) {
			return refuse(http.StatusForbidden, syscall.EFBIG, "more than %d entries are below this folder; lock a part of it", q.opts.MaxDepthEntries)
		} else if err != nil {
			return err
		}
		for _, m := range members {
			if !m.link && m.info.Kind != vfs.KindStream {
				g.held[m.real] = true
			}
		}
	}
	for real := range g.held {
		switch err := g.locker.Lock(q.ctx, real, vfs.LockOptions{Shared: g.shared, NoWait: true}); {
		case vfs.Code(err) == syscall.EAGAIN:
			return errConflict()
		case isMissing(err) && real != r.real:
			delete(g.held, real)
		case err != nil:
			return err
		}
	}
	return nil
}

const tokenMismatch = "<D:lock-token-matches-request-uri/>"

func (q *request) refresh(r *resource, timeout time.Duration) error {
	if q.lists == nil {
		return invalid("LOCK needs a lockinfo in its body, or an If header with the token to refresh")
	}
	var refreshed lock
	if !q.locks.change(r.real, q.submits, func(g *grant) {
		g.expires = time.Now().Add(timeout)
		g.timer.Reset(timeout)
		refreshed = g.lock
	}) {
		return refuse(http.StatusPreconditionFailed, syscall.EINVAL, "the If header has no token of a lock that you hold here").naming(tokenMismatch)
	}
	q.sendLock(http.StatusOK, refreshed)
	return nil
}

func (q *request) unlock() error {
	token := strings.Trim(q.header("Lock-Token"), "<> \t")
	if token == "" {
		return invalid("UNLOCK needs a Lock-Token header")
	}
	r, err := q.locate(q.path)
	switch {
	case err != nil:
		return err
	case q.locks.change(r.real, func(l lock) bool { return l.token == token && l.who == q.who }, q.locks.release):
		q.w.WriteHeader(http.StatusNoContent)
		return nil
	case slices.ContainsFunc(q.locks.covering(r.real), func(l lock) bool { return l.token == token }):
		return vfs.Errorf(syscall.EPERM, "this lock is another user's")
	}
	return refuse(http.StatusConflict, syscall.EINVAL, "there is no lock with this token here; it may have expired").naming(tokenMismatch)
}

func (q *request) sendLock(status int, l lock) {
	q.describeBody(xmlType)
	q.w.WriteHeader(status)
	fmt.Fprintf(q.w, "%s<D:prop xmlns:D=\"DAV:\"><D:lockdiscovery>%s</D:lockdiscovery></D:prop>\n", xmlHeader, appendLock(nil, l))
}

// appendLocks describes the locks on r. Of another user's it tells only that it is there.
func (q *request) appendLocks(b []byte, r *resource, withForeign bool) []byte {
	for _, l := range q.locks.covering(r.real) {
		if l.who != q.who {
			l.token, l.owner, l.href = "", "", q.href(l.root, false)
		}
		b = appendLock(b, l)
	}
	if withForeign {
		if holders, shared := q.foreignHolders(r.real); holders > 0 {
			b = appendLock(b, lock{shared: shared, href: q.href(r.path, r.isDir())})
		}
	}
	return b
}

func appendLock(b []byte, l lock) []byte {
	scope, depth, timeout, token := "exclusive", "0", "Infinite", ""
	if l.shared {
		scope = "shared"
	}
	if l.deep {
		depth = infinity
	}
	if !l.expires.IsZero() {
		timeout = fmt.Sprintf("Second-%d", max(time.Until(l.expires).Round(time.Second)/time.Second, 0))
	}
	if l.token != "" {
		token = "<D:locktoken><D:href>" + l.token + "</D:href></D:locktoken>"
	}
	return fmt.Appendf(b, "<D:activelock><D:lockscope><D:%s/></D:lockscope><D:locktype><D:write/></D:locktype><D:depth>%s</D:depth>%s"+
		"<D:timeout>%s</D:timeout>%s<D:lockroot><D:href>%s</D:href></D:lockroot></D:activelock>", scope, depth, l.owner, timeout, token, l.href)
}
