package webdav

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"net/url"
	"path"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func formatIf(lists []ifList) string {
	var b strings.Builder
	for _, list := range lists {
		if list.tag != "" {
			b.WriteString("<" + list.tag + ">")
		}
		b.WriteString("(")
		for _, c := range list.conditions {
			if c.not {
				b.WriteString("Not")
			}
			if c.token != "" {
				b.WriteString("<" + c.token + ">")
			} else {
				b.WriteString("[" + c.etag + "]")
			}
		}
		b.WriteString(")")
	}
	return b.String()
}

func TestParseIf(t *testing.T) {
	lists, err := parseIf(` </a> ( <t>  [W/"x])"] ) (not<u>)	</b>(["y"])`)
	require.NoError(t, err)
	require.Equal(t, []ifList{
		{"/a", []ifCondition{{token: "t"}, {etag: `W/"x])"`}}},
		{"/a", []ifCondition{{not: true, token: "u"}}},
		{"/b", []ifCondition{{etag: `"y"`}}},
	}, lists)
	for _, bad := range []string{"()", "(<>)", "(<t>", "</a>", "<", "(<t>) </a> (<t>)", "([x])", `(["x")`, "(Not)", "t", strings.Repeat("(<t>)", 300)} {
		_, err := parseIf(bad)
		require.Error(t, err, bad)
	}
}

func FuzzIf(f *testing.F) {
	f.Add(`(<urn:uuid:1> ["a"]) (Not <DAV:no-lock>)`)
	f.Add(`<http://h/a> ([W/"a"]) </b> (<t>)`)
	f.Fuzz(func(t *testing.T, header string) {
		if lists, err := parseIf(header); err == nil {
			again, err := parseIf(formatIf(lists))
			require.NoError(t, err)
			require.Equal(t, lists, again)
		}
	})
}

func FuzzSmallHeaders(f *testing.F) {
	for _, seed := range []string{`W/"a", "b"`, "*", "Second-5, Infinite", "/dav/a/../b%20c", "http://h/dav/%2e%2e/x"} {
		f.Add(seed)
	}
	h := &Handler{opts: Options{Prefix: "/dav"}}
	f.Fuzz(func(t *testing.T, header string) {
		timeout := parseTimeout(header)
		require.True(t, time.Second <= timeout && timeout <= maxLockTimeout)
		if listsETag(header, `"b"`, true) {
			require.True(t, strings.Contains(header, `"b"`) || strings.Contains(header, "*"))
		}
		u, err := url.Parse(header)
		if err != nil {
			return
		}
		if name, err := h.treePath(u); err == nil {
			require.Equal(t, path.Clean("/"+name), name)
			u, err = url.Parse(h.href(name, false))
			require.NoError(t, err)
			again, err := h.treePath(u)
			require.NoError(t, err)
			require.Equal(t, name, again)
		}
	})
}

// meaning is a document as encoding/xml reads it: names with their namespaces, and text.
func meaning(t *testing.T, document []byte) (parts []string) {
	text := ""
	for decoder := xml.NewDecoder(bytes.NewReader(document)); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return parts
		}
		require.NoError(t, err, "%s", document)
		switch token := token.(type) {
		case xml.StartElement:
			parts, text = append(parts, text, token.Name.Space, token.Name.Local), ""
		case xml.EndElement:
			parts, text = append(parts, text, "/"), ""
		case xml.CharData:
			text += string(token)
		}
	}
}

// FuzzXML checks that each element means the same once it stands alone.
func FuzzXML(f *testing.F) {
	f.Add([]byte(`<D:propertyupdate xmlns:D="DAV:" xml:lang="en"><D:set><D:prop><a xmlns="x" b="&#10;">c<![CDATA[<]]><D:e/>f</a></D:prop></D:set></D:propertyupdate>`))
	f.Add([]byte(`<propfind xmlns="DAV:"><prop><getetag/><x:y xmlns:x="z"/><n xmlns=""/></prop></propfind>`))
	f.Add([]byte(`<lockinfo xmlns="DAV:"><lockscope><shared/></lockscope><locktype><write/></locktype><owner><href>a</href></owner></lockinfo>`))
	f.Fuzz(func(t *testing.T, body []byte) {
		root, err := parseXML(body)
		if err != nil || root == nil {
			return
		}
		_, _ = parsePropQuery(root)
		_, _ = parseUpdate(root)
		_, _ = parseLockInfo(root)
		whole := root.standalone()
		if bytes.HasPrefix(body, []byte("<")) && !bytes.Contains(body, []byte("<?")) {
			require.Equal(t, meaning(t, body), meaning(t, []byte(whole)))
		}
		for e := root; ; e = e.children[len(e.children)/2] {
			for _, text := range []string{e.standalone(), string(appendName(nil, e.name))} {
				again, err := parseXML([]byte(`<D:prop xmlns:D="DAV:">` + text + "</D:prop>"))
				if err != nil && strings.Contains(err.Error(), "nested") {
					return
				}
				require.NoError(t, err, text)
				require.Equal(t, e.name, again.children[0].name)
			}
			if len(e.children) == 0 {
				return
			}
		}
	})
}
