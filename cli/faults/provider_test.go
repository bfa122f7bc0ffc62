//go:build linux

package faults

import (
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"time"
)

// text is the content that belongs to an id, so that a cut shows. One in eight
// takes several writes.
func text(id int64) string {
	size := 20 + id%200
	if id%8 == 0 {
		size = 150_000 + id%1000
	}
	return fmt.Sprintf("%d %s end", id, strings.Repeat("x", int(size)))
}

func idOf(content string) (id int64, whole bool) {
	_, _ = fmt.Sscan(content[:min(len(content), 20)], &id)
	return id, content == text(id)
}

// provider misbehaves on one call in five, and keeps a ledger of what it did.
type provider struct {
	mu      sync.Mutex
	random  *rand.Rand
	ran     map[int64]int
	damaged []string // the actions that came with anything but a whole payload
	faults  map[string]int
}

var faultNames = []string{"hang", "reset before", "reset after", "slow", "cut", "garbage", "crash", "refusal"}

func (p *provider) choose() (fault string, id int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.random.IntN(5) == 0 {
		fault = faultNames[p.random.IntN(len(faultNames))]
		p.faults[fault]++
	}
	return fault, p.random.Int64N(1000)
}

func (p *provider) act(content string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if id, whole := idOf(content); whole {
		p.ran[id]++
	} else {
		p.damaged = append(p.damaged, fmt.Sprintf("%.40q (%d bytes)", content, len(content)))
	}
}

func (p *provider) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var req struct {
		Action string
		Params struct {
			Text    string
			Payload string `json:"_payload"`
		}
	}
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return // a killed daemon's request, which HTTP shows to be cut
	}
	if err := json.Unmarshal(body, &req); err != nil {
		p.act(string(body))
		return
	}
	fault, id := p.choose()
	answer := map[string]string{"get": text(id), "list": `["a", "b"]`, "act": `{"ok": true}`}[req.Action]
	switch fault {
	case "reset before":
		panic(http.ErrAbortHandler)
	case "crash":
		http.Error(w, "it crashed", http.StatusInternalServerError)
		return
	case "refusal":
		if req.Action == "act" {
			_, _ = io.WriteString(w, `{"error": "refused"}`)
			return
		}
	}
	if req.Action == "act" {
		p.act(req.Params.Text + req.Params.Payload)
	}
	switch fault {
	case "hang":
		<-r.Context().Done()
		panic(http.ErrAbortHandler)
	case "reset after":
		panic(http.ErrAbortHandler)
	case "slow":
		time.Sleep(time.Duration(id%50) * time.Millisecond)
	case "cut", "garbage":
		conn, _, _ := http.NewResponseController(w).Hijack()
		defer conn.Close()
		if fault == "cut" {
			_, _ = fmt.Fprintf(conn, "HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s", len(answer), answer[:len(answer)/2])
		} else {
			_, _ = io.WriteString(conn, "\x00\xff garbage\r\n\r\n")
		}
		return
	}
	_, _ = io.WriteString(w, answer)
}
