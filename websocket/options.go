package websocket

import "time"

// Options configures a [Handler]. A number that is zero or less picks its
// default, so the zero value is right for most uses.
type Options struct {
	// OriginChecked says that something in front, such as package httpserve, has
	// already turned away the web pages that may not connect. Without it no page
	// from another origin can.
	OriginChecked bool

	// MaxMessageSize is the size of a message in bytes, after inflating, past which
	// it gets EFBIG. Default: room for the filesystem's largest payload in base64.
	MaxMessageSize int64
	// MaxBatch is the number of ops in a batch. Default 256.
	MaxBatch int
	// MaxInFlight is how many requests with an id one connection runs at once; the
	// others wait in order. Default 64.
	MaxInFlight int
	// MaxSubscriptions is how many subscriptions and follows one connection has. Default 128.
	MaxSubscriptions int

	// Heartbeat is the time between pings, and how long a client may take to answer
	// one or to make room for a reply before it is dropped. Default 30 s.
	Heartbeat time.Duration

	// NoCompression declines per-message deflate.
	NoCompression bool
}

func (o Options) withDefaults(payloadLimit int64) Options {
	fill(&o.MaxMessageSize, max(payloadLimit, payloadLimit+payloadLimit/3+64<<10)) // the first, if the sum overflows
	fill(&o.MaxBatch, 256)
	fill(&o.MaxInFlight, 64)
	fill(&o.MaxSubscriptions, 128)
	fill(&o.Heartbeat, 30*time.Second)
	return o
}

func fill[T ~int | ~int64](option *T, fallback T) {
	if *option <= 0 {
		*option = fallback
	}
}
