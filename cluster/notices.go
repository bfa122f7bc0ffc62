package cluster

import (
	"crypto/rand"
	"encoding/json"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/skills-fs/skills-fs/vfs"
)

const (
	// gather is the least time between two batches of events, so that a busy
	// stream does not cost a second message for each record.
	gather = 20 * time.Millisecond
	// beat is how soon a host follows its last notice with an empty one, by which
	// the others learn if they missed that.
	beat = time.Second
	// maxWaiting bounds the events that wait to be sent.
	maxWaiting = 1 << 16
	// maxNoticePaths keeps a notice well below NATS's usual max_payload.
	maxNoticePaths = 64 << 10
)

// notice is one message to every host.
type notice struct {
	Format int    `json:"format"`
	Sender string `json:"sender"`
	// Number counts the sender's notices from 1.
	Number uint64 `json:"number"`
	// Lost says that the sender could not send something before this.
	Lost        bool     `json:"lost,omitempty"`
	Changes     []change `json:"changes,omitempty"`
	Invalidated string   `json:"invalidated,omitempty"`
}

// change is a run of equal events.
type change struct {
	Path  []byte        `json:"path"` // not a string, which JSON would force into UTF-8
	Kind  vfs.EventKind `json:"kind"`
	IsDir bool          `json:"dir,omitempty"`
	Times int           `json:"times"`
}

type notices struct {
	sender string
	wake   chan struct{}

	sending sync.Mutex // held while a notice is sent; guards number and lost
	number  uint64
	lost    bool

	mu      sync.Mutex // guards waiting and spilled
	waiting []change
	spilled bool

	// heard belongs to the subscription's goroutine.
	heard map[string]lastHeard
}

type lastHeard struct {
	number uint64
	when   time.Time
}

func (n *notices) init() {
	n.sender, n.wake, n.heard = rand.Text(), make(chan struct{}, 1), map[string]lastHeard{}
}

func (n *notices) rouse() {
	select {
	case n.wake <- struct{}{}:
	default:
	}
}

// Announce implements [vfs.Cluster].
func (c *Cluster) Announce(e vfs.Event) {
	n := &c.notices
	n.mu.Lock()
	defer n.mu.Unlock()
	switch last := len(n.waiting) - 1; {
	case last >= 0 && n.waiting[last].is(e) && n.waiting[last].Times < maxWaiting:
		n.waiting[last].Times++
	case len(n.waiting) < maxWaiting:
		n.waiting = append(n.waiting, change{[]byte(e.Path), e.Kind, e.IsDir, 1})
	default:
		n.spilled = true
	}
	n.rouse()
}

func (ch change) is(e vfs.Event) bool {
	return string(ch.Path) == e.Path && ch.Kind == e.Kind && ch.IsDir == e.IsDir
}

// Invalidate implements [vfs.Cluster]. It sends at once, so as to be ahead of
// any unlock, record or event that follows the action.
func (c *Cluster) Invalidate(provider string) {
	c.send(notice{Invalidated: provider})
	c.notices.rouse()
}

// send reports whether the notice left.
func (c *Cluster) send(m notice) bool {
	n := &c.notices
	n.sending.Lock()
	defer n.sending.Unlock()
	n.number++
	m.Format, m.Sender, m.Number, m.Lost = format, n.sender, n.number, m.Lost || n.lost
	data, _ := json.Marshal(m) // it has nothing that could fail
	n.lost = c.link.state.Load().down != nil || c.link.js.Conn().Publish(c.subject("notices"), data) != nil
	return !n.lost
}

func (c *Cluster) sendNotices() {
	defer c.sendChanges()
	var due <-chan time.Time
	for {
		select {
		case <-c.life.Done():
			return
		case <-due:
			if due = nil; !c.send(notice{}) {
				due = time.After(beat)
			}
		case <-c.notices.wake:
			c.sendChanges()
			due = time.After(beat)
			_ = pause(c.life, gather) // the loop ends with it
		}
	}
}

func (c *Cluster) sendChanges() {
	n := &c.notices
	n.mu.Lock()
	changes, spilled := n.waiting, n.spilled
	n.waiting, n.spilled = nil, false
	n.mu.Unlock()
	for len(changes) > 0 {
		count := 0
		for size := 0; count < len(changes) && size < maxNoticePaths; count++ {
			size += len(changes[count].Path) + 48
		}
		c.send(notice{Changes: changes[:count]})
		changes = changes[count:]
	}
	if spilled {
		c.send(notice{Lost: true})
	}
}

func (c *Cluster) receiveNotice(msg *nats.Msg) {
	var m notice
	err := json.Unmarshal(msg.Data, &m)
	if err != nil || m.Format != format || slices.ContainsFunc(m.Changes, func(ch change) bool { return ch.Times > maxWaiting }) {
		c.host.Missed()
		return
	}
	heard := c.notices.heard
	last, known := heard[m.Sender]
	if !known {
		maps.DeleteFunc(heard, func(_ string, h lastHeard) bool { return time.Since(h.when) > 24*time.Hour })
	}
	heard[m.Sender] = lastHeard{m.Number, time.Now()}
	if m.Lost || known && m.Number != last.number+1 {
		c.host.Missed()
	}
	if m.Invalidated != "" {
		c.host.Invalidate(m.Invalidated)
	}
	for _, ch := range m.Changes {
		for range ch.Times {
			c.host.Changed(vfs.Event{Path: string(ch.Path), Kind: ch.Kind, IsDir: ch.IsDir})
		}
	}
}
