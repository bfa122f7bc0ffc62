package websocket

import (
	"io/fs"
	"strconv"
	"time"

	"github.com/skills-fs/skills-fs/vfs"
)

func (c *conn) stat(req *request, r *reply) error {
	info, err := c.client.Stat(c.reads, req.Path)
	r.form, r.data = formJSON, appendInfo(nil, &info)
	return err
}

func (c *conn) list(req *request, r *reply) error {
	entries, err := c.client.ReadDir(c.reads, req.Path)
	const usualEntry = 128
	r.form, r.data = formJSON, appendList(make([]byte, 0, usualEntry*len(entries)), entries, func(e vfs.Entry, b []byte) []byte {
		info := e.Info()
		return appendInfo(b, &info)
	})
	if err != nil {
		return err
	}
	return c.backlog.hold(r, int64(len(r.data)))
}

func appendInfo(b []byte, info *vfs.Info) []byte {
	b = appendText(append(b, '{'), "name", info.Name)
	b = appendText(b, "type", typeOf(info.Mode))
	b = appendText(b, "kind", string(info.Kind))
	b = strconv.AppendInt(appendKey(b, "size"), info.Size, 10)
	perm := info.Mode.Perm()
	b = append(appendKey(b, "mode"), '"', '0', '0'+byte(perm>>6), '0'+byte(perm>>3&7), '0'+byte(perm&7), '"')
	b = append(info.ModTime.UTC().AppendFormat(append(appendKey(b, "mtime"), '"'), time.RFC3339Nano), '"')
	if info.Action {
		b = append(appendKey(b, "action"), "true"...)
	}
	return append(b, '}')
}

func typeOf(mode fs.FileMode) string {
	switch {
	case mode.IsDir():
		return "dir"
	case mode&fs.ModeSymlink != 0:
		return "link"
	}
	return "file"
}
