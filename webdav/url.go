package webdav

import (
	"net/http"
	"net/url"
	"path"
	"strings"
	"syscall"
)

// treePath returns the path in the tree that a URL names. As in any URL, ".."
// applies before links.
func (h *Handler) treePath(u *url.URL) (string, error) {
	// Decoding would cut such a name in two, and so address another file.
	if strings.Contains(u.RawPath, "%2F") || strings.Contains(u.RawPath, "%2f") {
		return "", invalid("a name cannot contain a slash (%%2F)")
	}
	clean := u.Path
	if !strings.HasPrefix(clean, "/") {
		clean = "/" + clean
	}
	if clean = path.Clean(clean); h.opts.Prefix == "" {
		return clean, nil
	}
	if !within(clean, h.opts.Prefix) {
		return "", refuse(http.StatusNotFound, syscall.ENOENT, "the tree is served under %s/", h.opts.Prefix)
	}
	return path.Clean("/" + clean[len(h.opts.Prefix):]), nil
}

// referenced returns the path in the tree of a URL in a header.
func (q *request) referenced(reference string) (string, error) {
	u, err := url.Parse(reference)
	switch {
	case err != nil || !strings.HasPrefix(u.Path, "/") || strings.ContainsAny(reference, "?#"):
		return "", invalid("%q is not the URL or the absolute path of a file; percent-encode its special characters", reference)
	case u.Host != "" && !sameHost(u.Host, q.r.Host):
		return "", refuse(http.StatusBadGateway, syscall.EXDEV, "%q is on another server than %s", reference, q.r.Host)
	}
	return q.treePath(u)
}

// sameHost does not mind the scheme, which a proxy may have changed.
func sameHost(a, b string) bool {
	bare := func(host string) string { return strings.TrimSuffix(strings.TrimSuffix(host, ":80"), ":443") }
	return strings.EqualFold(bare(a), bare(b))
}

// appendHref appends the URL of a path. It holds nothing that XML or HTML would escape.
func (h *Handler) appendHref(b []byte, path string, isDir bool) []byte {
	b = appendEscaped(appendEscaped(b, h.opts.Prefix), path)
	if isDir && path != "/" {
		b = append(b, '/')
	}
	return b
}

func (h *Handler) href(path string, isDir bool) string { return string(h.appendHref(nil, path, isDir)) }

// appendEscaped is stricter than net/url, which leaves "&" and "+" as they are.
func appendEscaped(b []byte, path string) []byte {
	const hex = "0123456789ABCDEF"
	for _, c := range []byte(path) {
		if 'a' <= c|0x20 && c|0x20 <= 'z' || '-' <= c && c <= '9' || c == '_' || c == '~' {
			b = append(b, c)
		} else {
			b = append(b, '%', hex[c>>4], hex[c&15])
		}
	}
	return b
}

// within reports whether the clean path is dir or lies below it.
func within(path, dir string) bool {
	rest, ok := strings.CutPrefix(path, dir)
	return ok && (rest == "" || rest[0] == '/' || dir == "/")
}
