package webdav

import (
	_ "embed"
	"encoding/json"
	"html/template"
	"net/http"
	"path"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/skills-fs/skills-fs/vfs"
)

//go:embed index.html
var indexSource string

var indexPage = template.Must(template.New("index").Funcs(template.FuncMap{"visible": visible}).Parse(indexSource))

type index struct {
	Path    string       `json:"path"`
	Parent  string       `json:"-"`
	Entries []indexEntry `json:"entries"`
}

type indexEntry struct {
	Name     string    `json:"name"`
	Type     string    `json:"type"`
	Href     string    `json:"href,omitempty"`
	Size     *int64    `json:"size,omitempty"`
	Modified time.Time `json:"modified"`
}

func (q *request) index() error {
	dir, err := q.target()
	if err == nil {
		err = q.check(&dir, "")
	}
	if err != nil {
		return err
	}
	asJSON := q.r.URL.Query().Get("format") == "json" || strings.Contains(q.header("Accept"), jsonType)
	q.w.Header().Add("Vary", "Accept")
	if asJSON {
		q.describeBody(jsonType)
	} else {
		q.describeBody("text/html; charset=utf-8")
		q.w.Header().Set("Content-Security-Policy", indexPolicy)
	}
	if q.r.Method == http.MethodHead {
		return q.client.Access(q.ctx, q.path, vfs.AccessRead)
	}
	members, err := q.members(&dir)
	if err != nil {
		return err
	}
	page := index{Path: q.path, Entries: make([]indexEntry, len(members))}
	if q.path != "/" {
		page.Parent = q.href(path.Dir(q.path), true)
	}
	for i := range members {
		page.Entries[i] = q.indexEntry(&members[i])
	}
	// These fail only when the client has left.
	if asJSON {
		_ = json.NewEncoder(q.w).Encode(page)
	} else {
		_ = indexPage.Execute(q.w, page)
	}
	return nil
}

func (q *request) indexEntry(m *member) indexEntry {
	entry := indexEntry{Name: m.name(), Type: "file", Href: q.href(m.path, m.isDir()), Modified: m.info.ModTime.UTC()}
	switch {
	case m.withheld != "":
		entry.Type, entry.Href = m.withheld, ""
	case m.isDir():
		entry.Type = "folder"
	case m.info.Action:
		entry.Type = "action"
	case m.exact():
		entry.Size = &m.info.Size
	}
	return entry
}

// visible spells out the characters by which one name could pass for another,
// such as those that reverse the text. The joiners are part of several scripts.
func visible(name string) string {
	if utf8.ValidString(name) && !strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsGraphic(r) && !unicode.Is(unicode.Join_Control, r) }) {
		return name
	}
	return strconv.QuoteToGraphic(name)
}
