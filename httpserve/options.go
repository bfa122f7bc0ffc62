package httpserve

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"time"

	"github.com/skills-fs/skills-fs/vfs"
)

// Options configures a [Server]. The zero value is right for most uses.
type Options struct {
	// TLSCert and TLSKey name PEM files, and turn on TLS. They are read again
	// whenever the filesystem is reloaded.
	TLSCert, TLSKey string

	// Gzip compresses responses of 1 KiB or more for the clients that accept it.
	Gzip bool

	// AllowedOrigins are the foreign web pages that may send requests and open
	// WebSockets: "https://app.example.com", "https://*.example.com", or "*" for
	// every page on the web.
	AllowedOrigins []string
	// CORSOrigins are allowed too, and their scripts may read the responses.
	CORSOrigins []string

	// RateLimitRPS is the number of requests a second for each user, or for each
	// address where there are no users. Zero sets no limit.
	RateLimitRPS float64
	// RateLimitBurst is how many of them may come at once. Default: a second's worth.
	RateLimitBurst int
	// MaxConnections is the number of open connections, WebSockets among them,
	// past which a new one gets 503. Default 4096.
	MaxConnections int
	// MaxRequestSize is the size of a body in bytes past which it gets 413.
	// Default: the filesystem's payload limit.
	MaxRequestSize int64
	// StallTimeout is how long a client may keep the server waiting in the middle
	// of a request or a response. Default 30 s.
	StallTimeout time.Duration

	// Metrics is served at /metrics. Default: one that has all but the figures of
	// operations, which only an observer of the filesystem can have.
	Metrics *Metrics

	// Debug logs each request, and serves Go's profiles under /debug/pprof/.
	Debug bool
	// Logger gets warnings. Default: that of the filesystem.
	Logger *slog.Logger
}

func (o Options) check() error {
	var problems []error
	for _, limit := range []struct {
		name  string
		value float64
	}{
		{"rate limit", o.RateLimitRPS},
		{"rate limit burst", float64(o.RateLimitBurst)},
		{"connection limit", float64(o.MaxConnections)},
		{"request size limit", float64(o.MaxRequestSize)},
		{"stall timeout", o.StallTimeout.Seconds()},
	} {
		if limit.value < 0 || math.IsNaN(limit.value) {
			problems = append(problems, fmt.Errorf("the %s is %v; use a positive number, or zero for the default", limit.name, limit.value))
		}
	}
	if o.RateLimitBurst > 0 && o.RateLimitRPS == 0 {
		problems = append(problems, errors.New("a rate limit burst does nothing without a rate; set the requests a second too"))
	}
	if (o.TLSCert == "") != (o.TLSKey == "") {
		problems = append(problems, errors.New("TLS needs a certificate and its key; give both files"))
	}
	return errors.Join(problems...)
}

func (o Options) withDefaults(config vfs.Config) Options {
	o.RateLimitBurst = cmp.Or(o.RateLimitBurst, int(min(math.Ceil(o.RateLimitRPS), math.MaxInt32)))
	o.MaxConnections = cmp.Or(o.MaxConnections, 4096)
	o.MaxRequestSize = cmp.Or(o.MaxRequestSize, config.Limits.Payload)
	o.StallTimeout = cmp.Or(o.StallTimeout, 30*time.Second)
	o.Logger = cmp.Or(o.Logger, config.Logger)
	if o.Metrics == nil {
		o.Metrics = NewMetrics()
	}
	return o
}
