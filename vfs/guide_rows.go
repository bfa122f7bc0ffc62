package vfs

import (
	"cmp"
	"context"
	"strings"

	"github.com/skills-fs/skills-fs/skillgen"
)

// detailedRows is more rows than a table has room for. Past it, no schema is read.
const detailedRows = 160

// rows describes sights, which lie below the folder top. With summed, each folder
// names what it holds, as that has no rows of its own.
func (c Client) rows(ctx context.Context, top string, sights []sight, summed bool) []skillgen.Entry {
	rows := make([]skillgen.Entry, 0, len(sights))
	for _, s := range sights {
		if !summed && s.mount == s.table.implied && s.param == "" {
			continue // the paths below it say as much
		}
		row := skillgen.Entry{Path: relative(top, s.path), Use: c.use(s), Description: s.mount.entry.Description}
		if s.isDir() {
			row.Path += "/"
		}
		switch {
		case s.listed:
			row.Use += ", for each listed " + s.param
		case s.param != "":
			row.Use += ", for any " + s.param
		}
		switch {
		case len(rows) >= detailedRows:
		case s.mount.entry.Kind == KindAPI:
			form := payloadFormOf(s.mount)
			row.Description = cmp.Or(row.Description, form.description)
			if c.mayWrite(s.place) == nil {
				row.Params = form.params()
			}
		case summed:
			row.Params = c.namesIn(ctx, s)
		}
		rows = append(rows, row)
	}
	return rows
}

func (c Client) namesIn(ctx context.Context, dir sight) (names []string) {
	for _, s := range c.sightsIn(ctx, dir) {
		if name := nameOf(s.path); s.isDir() {
			names = append(names, name+"/")
		} else {
			names = append(names, name)
		}
	}
	if names != nil {
		names[0] = "holds " + names[0]
	}
	return names
}

// use says what the caller can do with a sight.
func (c Client) use(s sight) string {
	entry := s.mount.entry
	switch {
	case entry.Kind == KindLink:
		return "link to " + relative(dirOf(s.path), linkEnd(s.place))
	case entry.Kind == KindStream:
		return "stream"
	case s.mount.content == ContentStored && c.mayChange(s.place) == nil:
		return "ordinary files"
	case s.mount.content == ContentStored:
		return "ordinary files, read-only"
	case s.isDir():
		return "folder"
	}
	var uses []string
	if c.mayQuery(s.place) {
		uses = append(uses, "read")
	}
	if c.mayWrite(s.place) == nil {
		uses = append(uses, "write "+payloadNoun(entry))
	}
	return cmp.Or(strings.Join(uses, ", "), "not allowed")
}

// mayQuery reports whether reading a file gives the caller content, and not just
// its usage or a result.
func (c Client) mayQuery(at place) bool {
	entry := at.mount.entry
	return (entry.Kind != KindAPI || entry.ownRead()) && c.mayRead(at) == nil && (!c.who.limited || c.permits(at, profileRead))
}
