package cluster

import (
	"context"
	"errors"
	"net"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/skills-fs/skills-fs/vfs"
)

const (
	// grace is how long operations wait for the move to another node, and
	// firstGrace for the outcome of the first attempt to connect.
	grace      = time.Second
	firstGrace = 3 * time.Second
	// patience is how long operations wait for JetStream on a live connection.
	// Its nodes notice a dead leader within 9 s.
	patience = 12 * time.Second
	// attemptTime is how long one request goes unanswered before it is sent again.
	attemptTime = time.Second
)

// link is the connection to NATS, and what is known of its state.
type link struct {
	js    jetstream.JetStream // set before the link is first up
	state atomic.Pointer[linkState]
	// trouble is why JetStream cannot be used although the link is up.
	trouble atomic.Pointer[vfs.Error]
	mu      sync.Mutex // orders changes of state
}

type linkState struct {
	down    error // nil while connected
	since   time.Time
	changed chan struct{} // closed when this state is replaced
}

func (l *link) init() {
	l.state.Store(&linkState{down: errUnreachable(errNoAnswer), changed: make(chan struct{})})
}

func errUnreachable(cause error) *vfs.Error {
	return vfs.Errorf(syscall.EHOSTDOWN, "the cluster cannot be reached (%w); it is being retried, see /sys/status", cause)
}

var (
	errLeft     = vfs.Errorf(syscall.ESHUTDOWN, "this host has left the cluster")
	errNoAnswer = errors.New("no server has answered yet")
)

// set changes the state, and reports whether it went up or down.
func (l *link) set(cause error) (flipped bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	old, next := l.state.Load(), &linkState{since: time.Now(), changed: make(chan struct{})}
	if cause != nil {
		next.down = errUnreachable(cause)
	}
	if flipped = (old.down == nil) != (cause == nil) || old.since.IsZero(); !flipped {
		next.since = old.since
	}
	l.state.Store(next)
	close(old.changed)
	return flipped
}

// graceLeft is how long a link that is down is still waited for.
func (s *linkState) graceLeft() time.Duration {
	if errors.Is(s.down, errNoAnswer) {
		return firstGrace - time.Since(s.since)
	}
	return grace - time.Since(s.since)
}

// dialer gives up when the cluster is left.
type dialer struct{ life context.Context }

func (d dialer) Dial(network, address string) (net.Conn, error) {
	return (&net.Dialer{Timeout: nats.DefaultTimeout}).DialContext(d.life, network, address)
}

// connect tries until it has a connection, which from then on mends itself.
func (c *Cluster) connect() bool {
	l := &c.link
	lost := func(_ *nats.Conn, cause error) {
		if cause == nil || errors.Is(cause, nats.ErrConnectionClosed) {
			cause = errors.New("the connection was closed")
		}
		if l.set(cause) && c.life.Err() == nil {
			c.log.Warn("the cluster cannot be reached", "error", cause)
		}
	}
	options := []nats.Option{
		nats.Name("skills-fs " + c.opts.Name), nats.SetCustomDialer(dialer{c.life}), nats.NoEcho(),
		nats.MaxReconnects(-1), nats.ReconnectWait(200 * time.Millisecond), nats.IgnoreAuthErrorAbort(),
		// What has failed must not be sent later from a buffer.
		nats.ReconnectBufSize(-1),
		nats.PingInterval(time.Second), nats.MaxPingsOutstanding(3), nats.FlusherTimeout(3 * time.Second),
		nats.NoCallbacksAfterClientClose(), nats.DisconnectErrHandler(lost), nats.ReconnectErrHandler(lost),
		nats.ReconnectHandler(func(*nats.Conn) {
			c.log.Info("the cluster can be reached again")
			l.set(nil)
			c.host.Missed()
		}),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) {
			if !errors.Is(err, nats.ErrSlowConsumer) { // its readers find the gap
				c.log.Warn("NATS reported an error", "error", err)
			}
		}),
	}
	if c.opts.CredentialsFile != "" {
		options = append(options, nats.UserCredentials(c.opts.CredentialsFile))
	}
	for failed := false; ; failed = true {
		err := c.dial(options)
		if err == nil {
			if failed {
				c.log.Info("the cluster can be reached")
				c.host.Missed()
			}
			return true
		}
		if l.set(err); !failed && c.life.Err() == nil {
			c.log.Warn("the cluster cannot be reached", "error", err)
		}
		if pause(c.life, 200*time.Millisecond) != nil {
			return false
		}
	}
}

func (c *Cluster) dial(options []nats.Option) error {
	conn, err := nats.Connect(c.opts.URL, options...)
	if err != nil {
		return err
	}
	js, err := jetstream.New(conn)
	if err == nil {
		_, err = conn.Subscribe(c.subject("notices"), c.receiveNotice)
	}
	if err == nil {
		err = conn.FlushTimeout(patience)
	}
	if err != nil {
		conn.Close()
		return err
	}
	c.link.js = js
	c.link.set(nil)
	return nil
}

// Health implements [vfs.Cluster].
func (c *Cluster) Health() error {
	if err := c.link.health(); err != nil {
		return err
	}
	if trouble := c.link.trouble.Load(); trouble != nil {
		return trouble
	}
	return nil
}

func (l *link) health() error {
	if s := l.state.Load(); s.down != nil && s.graceLeft() <= 0 {
		return s.down
	}
	return nil
}

// connected returns nil once the link is up, and waits no longer than the grace.
func (c *Cluster) connected(ctx context.Context) error {
	for {
		s := c.link.state.Load()
		switch {
		case c.life.Err() != nil:
			return errLeft
		case s.down == nil:
			return nil
		}
		select {
		case <-s.changed:
		case <-time.After(s.graceLeft()):
			return s.down
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
