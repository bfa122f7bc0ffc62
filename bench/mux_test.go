//go:build linux

package bench

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"sync"
)

// mux lets callers share one connection. Whoever waits takes a turn at reading,
// so a lone caller pays for no switch of goroutines.
type mux struct {
	send    func(message []byte) error
	receive func(into *bytes.Buffer) error
	reading chan struct{}
	boxes   [2 * crowd]chan *bytes.Buffer // each caller's replies, and then each one's events
	spare   sync.Pool
}

func newMux(send func([]byte) error, receive func(*bytes.Buffer) error) *mux {
	m := &mux{send: send, receive: receive, reading: make(chan struct{}, 1)}
	m.spare.New = func() any { return new(bytes.Buffer) }
	for i := range m.boxes {
		m.boxes[i] = make(chan *bytes.Buffer, 1)
	}
	return m
}

const idMark = `id":"#`

// ask sends a request, in which an id that names the box stands between before and after.
func (m *mux) ask(box int, before, after string, succeeded func(reply []byte) bool) op {
	request, await := fmt.Appendf(nil, `%s"%s%02d"%s`, before, idMark, box, after), m.await(box)
	return func() ([]byte, error) {
		if err := m.send(request); err != nil {
			return nil, err
		}
		reply, err := await()
		if err == nil && !succeeded(reply) {
			err = fmt.Errorf("%.300s", reply)
		}
		return reply, err
	}
}

// margins are where a long message says what it is.
func margins(message []byte) (head, tail []byte) {
	const margin = 128
	return message[:min(len(message), margin)], message[max(0, len(message)-margin):]
}

func (m *mux) await(box int) op {
	last := new(bytes.Buffer)
	return func() ([]byte, error) {
		m.spare.Put(last)
		for {
			select {
			case last = <-m.boxes[box]:
				return last.Bytes(), nil
			case m.reading <- struct{}{}:
			}
			var err error
			if len(m.boxes[box]) == 0 {
				err = m.deliver()
			}
			if <-m.reading; err != nil {
				return nil, err
			}
		}
	}
}

func (m *mux) deliver() error {
	message := m.spare.Get().(*bytes.Buffer)
	message.Reset()
	if err := m.receive(message); err != nil {
		return err
	}
	head, tail := margins(message.Bytes())
	for _, margin := range [][]byte{head, tail} {
		if _, id, found := bytes.Cut(margin, []byte(idMark)); found {
			m.boxes[must(strconv.Atoi(string(id[:2])))] <- message
			return nil
		}
	}
	return fmt.Errorf("a message is for nobody: %s", head)
}

// quoted is text as a JSON string.
func quoted[T string | []byte](text T) string { return string(must(json.Marshal(string(text)))) }
