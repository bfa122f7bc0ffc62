package webdav

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"path"
	"strings"
	"syscall"

	"github.com/skills-fs/skills-fs/flock"
	"github.com/skills-fs/skills-fs/vfs"
)

const origin = "webdav"

// Options configures a [Handler]. The zero value is right for most uses.
type Options struct {
	// Prefix is the URL path at which the root of the tree is served, such as
	// "/dav". Use it in place of [http.StripPrefix], as replies contain URLs.
	Prefix string
	// MaxDepthEntries is the number of entries past which a PROPFIND or a LOCK
	// with "Depth: infinity" is refused. Default 10,000.
	MaxDepthEntries int
	// MaxPropertyBytes bounds the stored properties of each user. Default 16 MiB.
	MaxPropertyBytes int
}

// Handler serves a tree over WebDAV. It is safe for concurrent use.
type Handler struct {
	fs           *vfs.FileSystem
	opts         Options
	payloadLimit int64

	locks    *lockTable
	props    *propStore
	listings *listingCache
	recent   recentActions

	representations representations
	// commits makes the check of a condition and the change that it allows one step.
	commits *flock.Table[string]

	open context.Context // ends at Close
	stop context.CancelFunc
}

var _ http.Handler = (*Handler)(nil)

// New returns a handler for fs. Close it when it is no longer served.
func New(fs *vfs.FileSystem, opts Options) *Handler {
	opts.Prefix = strings.TrimSuffix(path.Clean("/"+opts.Prefix), "/")
	opts.MaxDepthEntries = cmp.Or(opts.MaxDepthEntries, 10_000)
	opts.MaxPropertyBytes = cmp.Or(opts.MaxPropertyBytes, 16<<20)
	owner := fs.Owner()
	owner.Origin = origin
	h := &Handler{
		fs: fs, opts: opts, payloadLimit: fs.Config().Limits.Payload,
		locks:    newLockTable(),
		props:    newPropStore(fs.As(owner), opts.MaxPropertyBytes),
		listings: newListingCache(fs),
		recent:   recentActions{byFile: map[usersFile]map[string]*recentAction{}},
		commits:  flock.New[string](flock.Options{}),
	}
	h.open, h.stop = context.WithCancel(context.Background())
	return h
}

// Close releases the handler's locks, ends the responses that wait on a stream,
// and refuses later requests. It leaves the filesystem open.
func (h *Handler) Close() {
	h.stop()
	h.locks.close()
	h.props.close()
	h.listings.stop()
}

// request is one exchange.
type request struct {
	*Handler
	w      http.ResponseWriter
	r      *http.Request
	body   io.ReadCloser
	ctx    context.Context
	client vfs.Client
	who    principal
	path   string   // in the tree; clean
	slash  bool     // the URL was spelled as a folder's
	lists  []ifList // of the If header
	hasIf  bool     // some header's name starts so, as that of every condition does

	values [8]string // of the reply's headers, which so need no allocation each
	used   int
}

// principal is whom locks and stored properties belong to.
type principal struct{ user, profile string }

var errClosed = vfs.Errorf(syscall.ESHUTDOWN, "the server is shutting down; nothing was done")

// ServeHTTP answers one request.
func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	q := request{Handler: h, w: w, r: r, body: cmp.Or[io.ReadCloser](r.Body, http.NoBody), ctx: r.Context()}
	if err := q.serve(); err != nil {
		q.fail(err)
	}
}

// serve returns an error only if it has sent nothing.
func (q *request) serve() error {
	caller, err := q.fs.CallerOf(q.ctx)
	if err != nil {
		return err
	}
	if q.open.Err() != nil {
		return errClosed
	}
	// Clients pool connections, so a result must not depend on which one asks.
	caller.Origin, caller.Sessions, caller.Yields = origin, nil, true
	q.client, q.who = q.fs.As(caller), principal{caller.User, caller.Profile}
	if q.r.Method == http.MethodOptions {
		return q.options() // Windows asks at "/", whatever the prefix
	}
	if q.path, err = q.treePath(q.r.URL); err != nil {
		return err
	}
	q.slash = strings.HasSuffix(q.r.URL.Path, "/")
	for name := range q.r.Header {
		q.hasIf = q.hasIf || strings.HasPrefix(name, "If")
	}
	if q.hasIf {
		if q.lists, err = parseIf(strings.Join(q.r.Header["If"], " ")); err != nil {
			return err
		}
	}
	switch q.r.Method {
	case http.MethodGet, http.MethodHead:
		return q.get()
	case http.MethodPut, http.MethodPost:
		return q.put()
	case http.MethodDelete:
		return q.delete()
	case "MKCOL":
		return q.mkcol()
	case "COPY", "MOVE":
		return q.transfer()
	case "PROPFIND":
		return q.propfind()
	case "PROPPATCH":
		return q.proppatch()
	case "LOCK":
		return q.lock()
	case "UNLOCK":
		return q.unlock()
	}
	return refuse(http.StatusMethodNotAllowed, syscall.ENOTSUP, "the method %q is not supported; see the Allow header", q.r.Method)
}

const allMethods = "OPTIONS, GET, HEAD, PUT, POST, DELETE, MKCOL, COPY, MOVE, PROPFIND, PROPPATCH, LOCK, UNLOCK"

func (q *request) options() error {
	header := q.w.Header()
	header.Set("Allow", allMethods)
	header.Set("DAV", "1, 2")
	header.Set("MS-Author-Via", "DAV")
	header.Set("Content-Length", "0")
	return nil
}

// header is [http.Header.Get] for a name that is already canonical.
func (q *request) header(name string) string {
	if values := q.r.Header[name]; len(values) > 0 {
		return values[0]
	}
	return ""
}

// set is [http.Header.Set] on the reply, for a name that is already canonical.
func (q *request) set(name, value string) {
	if q.used == len(q.values) {
		q.w.Header()[name] = []string{value}
		return
	}
	q.values[q.used] = value
	q.used++
	q.w.Header()[name] = q.values[q.used-1 : q.used : q.used]
}

const infinity = "infinity"

// depth returns the Depth header, which must be "infinity", its default, or one of others.
func (q *request) depth(others ...string) (string, error) {
	depth, allowed := cmp.Or(strings.ToLower(q.header("Depth")), infinity), append(others, infinity)
	for _, known := range allowed {
		if depth == known {
			return depth, nil
		}
	}
	return "", invalid("%s cannot have the Depth %q here; use %s", q.r.Method, depth, strings.Join(allowed, " or "))
}
