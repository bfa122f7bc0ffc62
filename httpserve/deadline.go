package httpserve

import (
	"sync"
	"time"
)

// deadline is one direction's deadline of a socket. Each request moves it several
// times and hardly any reaches it, so the socket hears of it only once it has passed.
type deadline struct {
	tell func(time.Time) error // the socket

	mu     sync.Mutex
	wanted time.Time   // guarded by mu, as are the rest; zero if there is none
	passed bool        // the socket has been told
	timer  *time.Timer // runs check
	due    time.Time   // when it does, which is never after wanted; zero if it will not
	ended  bool
}

func (d *deadline) set(t time.Time) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.wanted = t
	return d.apply()
}

func (d *deadline) check() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.due = time.Time{}
	_ = d.apply() // a socket that is closed needs no deadline
}

func (d *deadline) apply() error {
	if !d.ended && !d.wanted.IsZero() && (d.due.IsZero() || d.wanted.Before(d.due)) {
		switch left := time.Until(d.wanted); {
		case left <= 0:
			d.passed = true
			return d.tell(d.wanted)
		case d.timer == nil:
			d.timer = time.AfterFunc(left, d.check)
		default:
			d.timer.Reset(left)
		}
		d.due = d.wanted
	}
	if !d.passed {
		return nil
	}
	d.passed = false
	return d.tell(time.Time{})
}

// end lets go of the timer, which would keep a closed socket in memory.
func (d *deadline) end() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.ended = true; d.timer != nil {
		d.timer.Stop()
	}
}
