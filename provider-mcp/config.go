package providermcp

import (
	"errors"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"
)

// Config describes one server. Either Command or URL is required.
type Config struct {
	// Command is the program and its arguments; no shell reads them. Neither it
	// nor Dir may lie on a FUSE mount that this process serves.
	Command []string
	// Env is added to this process's environment. Its values are kept out of errors.
	Env map[string]string
	// Dir is the program's working directory, by default this process's.
	Dir string

	// URL is a streamable HTTP endpoint. A user and password in it are sent as
	// basic authentication.
	URL string
	// Headers go with every request, to URL's origin alone.
	Headers map[string]string
	// SSE says that URL has the older transport, HTTP with server-sent events.
	SSE bool

	// Include and Exclude select tools by name, with the patterns of [path.Match]
	// except that "/" is an ordinary character. A nil Include is every tool, and
	// Exclude wins.
	Include, Exclude []string
	// Timeout is the deadline of one call. The default is 60 s.
	Timeout time.Duration
}

func (c Config) check() error {
	switch {
	case (len(c.Command) == 0) == (c.URL == ""):
		return errors.New("an MCP server has either a command or a url; give one of them")
	case c.URL != "" && len(c.Env) > 0:
		return errors.New("env is for a server that is run by a command; remove it, or use headers")
	case c.URL == "" && len(c.Headers) > 0:
		return errors.New("headers are for a server at a url; remove them, or use env")
	case c.Timeout < 0:
		return errors.New("timeout must not be negative")
	}
	for _, pattern := range slices.Concat(c.Include, c.Exclude) {
		if _, err := path.Match(pattern, ""); err != nil {
			return fmt.Errorf(`%q is not a valid pattern; close each [, or put \ before it`, pattern)
		}
	}
	// Neither the URL nor url.Parse's error, which quotes it, may be shown.
	if u, err := url.Parse(c.URL); c.URL != "" && (err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "") {
		return errors.New("url must start with http:// or https:// and name a host")
	}
	return nil
}

func (c Config) selects(tool string) bool {
	has := func(pattern string) bool { return matches(pattern, tool) }
	return (c.Include == nil || slices.ContainsFunc(c.Include, has)) && !slices.ContainsFunc(c.Exclude, has)
}

// matches lets "*" cross a slash, or excluding "*delete*" would miss "repo/delete".
func matches(pattern, name string) bool {
	ok, _ := path.Match(strings.ReplaceAll(pattern, "/", "\x00"), strings.ReplaceAll(name, "/", "\x00")) // it was checked
	return ok
}
