package httpserve

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/rs/cors"
)

// origin is a scheme, a host and a port, in the one spelling that browsers send.
type origin struct{ scheme, host, port string }

var everyOrigin = origin{host: "*"}

func originOf(u *url.URL) origin {
	o := origin{u.Scheme, strings.ToLower(u.Hostname()), u.Port()}
	if o.scheme == "http" && o.port == "80" || o.scheme == "https" && o.port == "443" {
		o.port = ""
	}
	return o
}

// originSet holds patterns, in which a host may start with "*.".
type originSet []origin

func parseOrigins(patterns []string) (set originSet, err error) {
	for _, pattern := range patterns {
		pattern = strings.TrimSpace(pattern)
		if pattern == "*" {
			set = append(set, everyOrigin)
			continue
		}
		u, malformed := url.Parse(strings.TrimSuffix(pattern, "/"))
		if malformed != nil || u.Hostname() == "" || !strings.EqualFold(u.Scheme+"://"+u.Host, strings.TrimSuffix(pattern, "/")) ||
			strings.Contains(strings.TrimPrefix(u.Host, "*."), "*") {
			err = errors.Join(err, fmt.Errorf("%q is not an origin; write it like https://app.example.com, http://localhost:3000 or https://*.example.com", pattern))
			continue
		}
		set = append(set, originOf(u))
	}
	return set, err
}

func (set originSet) hasAll() bool { return slices.Contains(set, everyOrigin) }

// has reports whether the page at a URL is in the set.
func (set originSet) has(page string) bool {
	u, err := url.Parse(page)
	if err != nil {
		return set.hasAll()
	}
	o := originOf(u)
	return slices.ContainsFunc(set, func(p origin) bool {
		domain, wild := strings.CutPrefix(p.host, "*")
		return p == everyOrigin || p == o || wild && p.scheme == o.scheme && p.port == o.port && strings.HasSuffix(o.host, domain)
	})
}

// isOwn reports whether the page at a URL came from this server. Without TLS
// here the page may have either scheme, as a proxy in front may have added it.
func isOwn(page string, r *http.Request) bool {
	u, err := url.Parse(page)
	return err == nil && u.Host != "" && (u.Scheme == "https" || u.Scheme == "http" && r.TLS == nil) &&
		originOf(u) == originOf(&url.URL{Scheme: u.Scheme, Host: r.Host})
}

// judge refuses what a foreign page has made a browser send.
func (set originSet) judge(r *http.Request) *refusal {
	if strings.Contains(header(r, "Sec-Purpose"), "prefetch") {
		return refusedPrefetch
	}
	site, page := header(r, "Sec-Fetch-Site"), header(r, "Origin")
	if site == "same-origin" || site == "none" {
		return nil
	}
	if page == "" {
		if isLinkToRoot(r) {
			return nil
		}
		// An image or a link has no Origin, and over plain HTTP to another machine
		// it has no Sec-Fetch-Site either.
		page = header(r, "Referer")
	}
	if site == "" && (page == "" || isOwn(page, r)) || set.has(page) {
		return nil
	}
	return refusedPage
}

// isLinkToRoot reports whether someone followed a link to the top folder, which takes nothing.
func isLinkToRoot(r *http.Request) bool {
	return r.URL.Path == "/" && r.Method == http.MethodGet && header(r, "Sec-Fetch-Dest") == "document"
}

func newCORS(set originSet) *cors.Cors {
	if len(set) == 0 {
		return nil
	}
	return cors.New(cors.Options{
		AllowOriginFunc: set.has,
		AllowedMethods: []string{
			"GET", "HEAD", "PUT", "POST", "DELETE", "OPTIONS",
			"PROPFIND", "PROPPATCH", "MKCOL", "COPY", "MOVE", "LOCK", "UNLOCK",
		},
		AllowedHeaders: []string{"*"},
		ExposedHeaders: []string{
			"Accept-Ranges", "Allow", "Content-Range", "DAV", "ETag", "Location", "Lock-Token",
			"Mcp-Session-Id", "Retry-After", "WWW-Authenticate", "X-Errno",
		},
		// A page that was not named must bring a token of its own.
		AllowCredentials: !set.hasAll(),
		MaxAge:           600,
	})
}

func isPreflight(r *http.Request) bool {
	return r.Method == http.MethodOptions && header(r, "Access-Control-Request-Method") != ""
}
