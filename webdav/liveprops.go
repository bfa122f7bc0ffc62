package webdav

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/skills-fs/skills-fs/vfs"
)

// liveProp is a property in DAV: that the server computes.
type liveProp struct {
	name string
	// value appends the property's content, and reports whether r has it.
	value func(d *describer, b []byte, r *resource) ([]byte, bool)
	// named marks one that "allprop" leaves out.
	named bool
	// volatile marks one that, when it is named, can change without the table.
	volatile bool
}

const supportedLocks = "<D:lockentry><D:lockscope><D:exclusive/></D:lockscope><D:locktype><D:write/></D:locktype></D:lockentry>" +
	"<D:lockentry><D:lockscope><D:shared/></D:lockscope><D:locktype><D:write/></D:locktype></D:lockentry>"

var liveProps = []*liveProp{
	{name: "resourcetype", value: func(_ *describer, b []byte, r *resource) ([]byte, bool) {
		if r.isDir() {
			b = append(b, "<D:collection/>"...)
		}
		return b, true
	}},
	{name: "displayname", value: func(_ *describer, b []byte, r *resource) ([]byte, bool) {
		return appendText(b, r.path[strings.LastIndexByte(r.path, '/')+1:]), true
	}},
	{name: "getcontentlength", value: (*describer).length},
	{name: "getcontenttype", value: func(_ *describer, b []byte, r *resource) ([]byte, bool) {
		return appendText(b, cmp.Or(typeByName(r.path), binaryType)), !r.isDir()
	}},
	{name: "getetag", value: func(_ *describer, b []byte, r *resource) ([]byte, bool) {
		return appendETag(b, &r.info), r.exact()
	}},
	{name: "getlastmodified", value: (*describer).modified},
	{name: "supportedlock", value: func(_ *describer, b []byte, _ *resource) ([]byte, bool) {
		return append(b, supportedLocks...), true
	}},
	{name: "lockdiscovery", volatile: true, value: func(d *describer, b []byte, r *resource) ([]byte, bool) {
		// Asking the filesystem about each member would double the cost of a listing.
		return d.q.appendLocks(b, r, d.query.volatile || r.path == d.q.path), true
	}},
	{name: "quota-available-bytes", named: true, value: spaceProp(func(_, free int64) int64 { return free })},
	{name: "quota-used-bytes", named: true, value: spaceProp(func(total, free int64) int64 { return total - free })},
}

func findLiveProp(name string) *liveProp {
	for _, p := range liveProps {
		if p.name == name {
			return p
		}
	}
	return nil
}

// length is nominal where only reading would tell, as clients fail on a file without one.
func (d *describer) length(b []byte, r *resource) ([]byte, bool) {
	size := r.info.Size
	if d.looksEmpty {
		size = 0
	} else if !r.exact() && d.rclone {
		size = unknownLength
	}
	return strconv.AppendInt(b, size, 10), !r.isDir()
}

// modified formats a second once, as the files of a folder often share it.
func (d *describer) modified(b []byte, r *resource) ([]byte, bool) {
	if second := r.info.ModTime.Unix(); d.date == nil || second != d.second {
		d.second, d.date = second, time.Unix(second, 0).UTC().AppendFormat(d.date[:0], http.TimeFormat)
	}
	return append(b, d.date...), true
}

func spaceProp(figure func(total, free int64) int64) func(*describer, []byte, *resource) ([]byte, bool) {
	return func(d *describer, b []byte, r *resource) ([]byte, bool) {
		if !r.isDir() || r.info.Content != vfs.ContentStored {
			return b, false
		}
		total, free, err := d.q.client.Space(d.q.ctx, r.path)
		return strconv.AppendInt(b, figure(total, free), 10), err == nil
	}
}
