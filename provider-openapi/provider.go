// Package provideropenapi mounts a service that has an OpenAPI 3.0 or 3.1
// document. A path is a folder and each method a file in it, so that
// GET /pets/{id} is pets/{id}/get.
//
// Reading a get file performs the GET. Writing a JSON object to it performs the
// GET with those parameters, and the file then holds the result. Every other
// method is an action file, which a read never runs. Its payload holds the
// operation's parameters and the members of its body.
//
// [New] reads the document, and [Provider.Mounts] gives the files. References
// are followed only where an operation's input needs them, so a flaw costs only
// the operations that depend on it. Requests go through package providerhttp,
// which retries, breaks the circuit and maps errors.
package provideropenapi

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path"
	"slices"
	"syscall"
	"time"

	providerhttp "github.com/skills-fs/skills-fs/provider-http"
	"github.com/skills-fs/skills-fs/vfs"
)

// Config describes one service. Only Document is required.
type Config struct {
	// Document is the path or the http(s) URL of the document, in JSON or YAML.
	// Its references reach files in its folder and below, or URLs of its origin.
	Document string
	// ReadFile reads a local document and those that it refers to. Default: os.ReadFile.
	ReadFile func(path string) ([]byte, error)
	// HTTP says how calls are made. Its URL is the base URL, by default the
	// document's first server. Headers need a URL, unless that server has the
	// origin of the document itself: a document never decides who gets them.
	HTTP providerhttp.Config
	// Include and Exclude select operations with the patterns of [path.Match], in
	// which "*" also matches a slash. An operation answers to its operationId, to
	// "GET /pets/{id}" and to "tag:NAME". A nil Include selects all.
	Include, Exclude []string
}

// Provider calls the operations of one service. It is safe for concurrent use.
type Provider struct {
	client     *providerhttp.Provider
	about      string
	operations []*operation
	byAction   map[string]*operation
	withheld   []*operation // left out by Include or Exclude; they have only a route
	skipped    []string
}

var (
	_ vfs.Provider       = (*Provider)(nil)
	_ vfs.HealthReporter = (*Provider)(nil)
	_ vfs.TimeLimiter    = (*Provider)(nil)
	_ io.Closer          = (*Provider)(nil)
)

// New reads the document and maps its operations. It calls none of them.
func New(ctx context.Context, cfg Config) (*Provider, error) {
	selected, err := newSelection(cfg.Include, cfg.Exclude)
	if err != nil {
		return nil, err
	}
	doc, err := openDocument(ctx, cfg)
	if err != nil {
		return nil, err
	}
	if cfg.HTTP.URL == "" {
		if cfg.HTTP.URL, err = doc.defaultBase(len(cfg.HTTP.Headers) > 0); err != nil {
			return nil, err
		}
	}
	client, err := providerhttp.New(cfg.HTTP)
	if err != nil {
		return nil, fmt.Errorf("cannot use baseUrl or headers: %w", err)
	}
	p := &Provider{client: client, about: member[string](member[object](doc.root, "info"), "title"), byAction: map[string]*operation{}}
	p.mapPaths(newMapper(doc, cfg.HTTP), selected)
	return p, nil
}

// queryMark ends the write action of a get file, which vfs needs to differ from
// its read action.
const queryMark = "?"

const pathHelp = "Each API path is a folder, with a file for each method. " +
	"For a path value that holds a slash, starts with a dot or is a name in its folder, write = and then the value percent-encoded."

// Title is what the document calls the service; empty if it does not say.
func (p *Provider) Title() string { return p.about }

// Mounts returns the files, at and below the folder at and with id as their
// provider, and a sentence on each thing that was left out.
func (p *Provider) Mounts(id, at string) (mounts []vfs.MountEntry, skipped []string) {
	at, skipped = path.Join("/", at), slices.Clone(p.skipped)
	mounts = append(mounts, vfs.MountEntry{Path: at, Kind: vfs.KindDir, Description: cmp.Or(p.about, "A service") + ". " + pathHelp})
	taken := map[string]string{}
	for _, op := range p.operations {
		file, shape := op.route.file(at, op.method, false)
		if taken[shape] != "" {
			file, shape = op.route.file(at, op.method, true)
		}
		if other := taken[shape]; other != "" {
			skipped = append(skipped, op.name+" is skipped: it has the same file as "+other)
			continue
		}
		taken[shape] = op.name
		m := vfs.MountEntry{Path: file, Kind: vfs.KindAPI, Provider: id, Description: op.summary, Schema: op.help}
		switch {
		case op.body.bare:
			m.Write, m.WriteParams = op.name, vfs.WriteBase64
		case op.method != "get" || op.needsInput:
			m.Write, m.InputSchema = op.name, op.schema
		case len(op.params) > 0:
			m.Read, m.Write, m.Writeback, m.InputSchema = op.name, op.name+queryMark, true, op.schema
		default:
			m.Read = op.name
		}
		mounts = append(mounts, m)
	}
	return mounts, skipped
}

// Call performs the operation that req names, such as "GET /pets/{id}".
func (p *Provider) Call(ctx context.Context, req vfs.Request) ([]byte, error) {
	op := p.byAction[req.Action]
	if op == nil {
		return nil, vfs.Errorf(syscall.ENOENT, `the service has no mounted operation %q; name one like "GET /pets/{id}"`, req.Action)
	}
	if op.method != "get" && req.Intent != vfs.IntentWrite {
		return nil, vfs.Errorf(syscall.EACCES, "%s is an action, so only a write performs it", op.name)
	}
	x, err := op.exchange(req.Params)
	if err != nil {
		return nil, vfs.Errorf(syscall.EINVAL, "%v; nothing was sent", err)
	}
	for _, other := range p.withheld {
		if other.method == op.method && other.route.takesFrom(op.route, x.Path) {
			return nil, vfs.Errorf(syscall.EACCES, "this path belongs to %s, which is not mounted; nothing was sent", other.name)
		}
	}
	x.MaxResponse = req.MaxResponse
	return p.client.Do(ctx, x)
}

// Health is EHOSTDOWN while the breaker is open, and nil otherwise.
func (p *Provider) Health() error { return p.client.Health() }

// Timeout is the deadline of one call.
func (p *Provider) Timeout() time.Duration { return p.client.Timeout() }

// Close drops the idle connections.
func (p *Provider) Close() error { return p.client.Close() }
