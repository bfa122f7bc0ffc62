package webdav

import (
	"encoding/xml"
	"errors"
	"net/http"
	"slices"
	"syscall"

	"github.com/skills-fs/skills-fs/vfs"
)

// These bound what each member of a listing adds to the reply.
const (
	maxPropNames = 256
	maxNameBytes = 1024
)

// propQuery is what a PROPFIND asks for.
type propQuery struct {
	all, namesOnly bool
	named          []wantedProp
	volatile       bool
}

type wantedProp struct {
	name  xml.Name
	live  *liveProp // nil for a stored one
	empty string    // as an empty element
}

func parsePropQuery(body *element) (query propQuery, err error) {
	all, names, prop := body.child("allprop"), body.child("propname"), body.child("prop")
	switch {
	case body == nil:
		return propQuery{all: true}, nil
	case names != nil && all == nil && prop == nil:
		return propQuery{all: true, namesOnly: true}, nil
	case names == nil && all != nil && prop == nil:
		query.all, prop = true, body.child("include")
	case names != nil || all != nil || prop == nil:
		return query, invalid("a propfind needs exactly one of prop, allprop and propname")
	}
	if prop == nil {
		return query, nil
	}
	if err := checkPropNames(prop.children); err != nil {
		return query, err
	}
	for _, e := range prop.children {
		wanted := wantedProp{name: e.name, empty: string(appendName(nil, e.name))}
		if e.name.Space == davNamespace {
			wanted.live = findLiveProp(e.name.Local)
		}
		query.volatile = query.volatile || wanted.live != nil && wanted.live.volatile
		if !slices.Contains(query.named, wanted) {
			query.named = append(query.named, wanted)
		}
	}
	return query, nil
}

func checkPropNames(props []*element) error {
	if len(props) > maxPropNames || slices.ContainsFunc(props, func(e *element) bool { return len(e.name.Space)+len(e.name.Local) > maxNameBytes }) {
		return vfs.Errorf(syscall.EFBIG, "a request can name %d properties, each in %d bytes with its namespace", maxPropNames, maxNameBytes)
	}
	return nil
}

func (q *request) propfind() error {
	depth, err := q.depth("0", "1")
	if err != nil {
		return err
	}
	body, err := q.readXML("propfind")
	if err != nil {
		return err
	}
	d := &describer{q: q, rclone: q.fromRclone()}
	if d.query, err = parsePropQuery(body); err != nil {
		return err
	}
	r, err := q.target()
	if err == nil {
		err = q.check(&r, r.etag())
	}
	if err != nil {
		return err
	}
	if d.rclone && r.info.Action {
		uploaded, err := q.followsAction()
		if err != nil {
			return err
		}
		d.looksEmpty = !uploaded
	}
	d.anyStored = q.props.has(q.ctx, q.who)
	switch {
	case depth == "0" || !r.isDir():
		d.begin(&r)
	case depth == "1":
		err = d.folder(&r)
	default:
		err = d.tree(&r)
	}
	if err == nil {
		d.reply.end()
	}
	return err
}

// describer writes the reply to one PROPFIND.
type describer struct {
	q         *request
	query     propQuery
	rclone    bool
	anyStored bool // the caller has stored properties
	reply     *multistatus
	// looksEmpty is for an action file that rclone may be about to upload to.
	looksEmpty bool

	missing []byte
	second  int64
	date    []byte // second, formatted
}

func (d *describer) begin(r *resource) {
	d.reply = d.q.multistatus()
	d.describe(r)
}

func (d *describer) folder(dir *resource) error {
	key, cacheable := d.cacheKey(dir)
	if cacheable {
		if text, ok := d.q.listings.get(key); ok && d.q.client.Access(d.q.ctx, dir.path, vfs.AccessRead) == nil {
			d.begin(dir)
			d.reply.flush()
			d.reply.write(text)
			return nil
		}
	}
	members, err := d.q.members(dir)
	if err != nil {
		return err
	}
	d.begin(dir)
	if cacheable = cacheable && !slices.ContainsFunc(members, changesUnannounced); cacheable {
		d.reply.record(maxCachedListing)
	}
	for i := range members {
		if members[i].withheld == "" {
			d.describe(&members[i].resource)
		}
	}
	if after, still := d.cacheKey(dir); cacheable && still && after == key {
		d.q.listings.put(key, d.reply.recorded())
	}
	return nil
}

func (d *describer) tree(dir *resource) error {
	limit := d.q.opts.MaxDepthEntries
	members, err := d.q.below(dir, walk{limit: limit, follow: true, providers: true, hasty: true})
	if errors.Is(err, errTooMany) {
		return refuse(http.StatusForbidden, syscall.EFBIG, `more than %d entries are below this folder; list each folder with "Depth: 1"`, limit).
			naming("<D:propfind-finite-depth/>")
	} else if err != nil {
		return err
	}
	d.begin(dir)
	for _, m := range members {
		if m.err != nil {
			d.reply.failure(&m.resource, m.err) // or it would pass for empty
		} else {
			d.describe(&m.resource)
		}
	}
	return nil
}

func (d *describer) describe(r *resource) {
	var stored []property
	if d.anyStored {
		stored = d.q.props.get(d.q.who, r.real)
	}
	m := d.reply
	m.open(r)
	before := len(m.b)
	m.add("<D:propstat><D:prop>")
	start := len(m.b)
	if d.query.all {
		d.addAll(r, stored)
	}
	d.missing = d.missing[:0]
	for i := range d.query.named {
		if wanted := &d.query.named[i]; !d.addNamed(r, stored, wanted) {
			d.missing = append(d.missing, wanted.empty...)
		}
	}
	if len(m.b) == start && len(d.missing) > 0 {
		m.b = m.b[:before]
	} else {
		m.add("</D:prop><D:status>HTTP/1.1 200 OK</D:status></D:propstat>")
	}
	if len(d.missing) > 0 {
		m.add("<D:propstat><D:prop>")
		m.b = append(m.b, d.missing...)
		m.add("</D:prop><D:status>HTTP/1.1 404 Not Found</D:status></D:propstat>")
	}
	m.close()
}

func (d *describer) addAll(r *resource, stored []property) {
	for _, p := range liveProps {
		if !p.named && (stored == nil || findProperty(stored, xml.Name{Space: davNamespace, Local: p.name}) < 0) {
			d.addLive(r, p)
		}
	}
	for _, p := range stored {
		if d.query.namesOnly {
			d.reply.b = appendName(d.reply.b, p.name)
		} else {
			d.reply.add(p.xml)
		}
	}
}

// addNamed reports whether r has the property, and adds it unless addAll has.
func (d *describer) addNamed(r *resource, stored []property, wanted *wantedProp) bool {
	if i := findProperty(stored, wanted.name); i >= 0 {
		if !d.query.all {
			d.reply.add(stored[i].xml)
		}
		return true
	}
	before := len(d.reply.b)
	has := wanted.live != nil && d.addLive(r, wanted.live)
	if has && d.query.all && !wanted.live.named {
		d.reply.b = d.reply.b[:before]
	}
	return has
}

func (d *describer) addLive(r *resource, p *liveProp) bool {
	b := append(append(append(d.reply.b, "<D:"...), p.name...), '>')
	start := len(b)
	b, has := p.value(d, b, r)
	if d.query.namesOnly {
		b = b[:start]
	}
	if has {
		d.reply.b = append(append(append(b, "</D:"...), p.name...), '>')
	}
	return has
}
