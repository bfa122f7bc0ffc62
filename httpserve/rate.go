package httpserve

import (
	"hash/maphash"
	"net/netip"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/time/rate"
)

// maxClients bounds the memory that strangers can make the server spend.
const maxClients = 1 << 14

// client is whom a limit applies to: a user, or else an address.
type client struct {
	user    string
	network netip.Addr
}

func clientOf(user, peer string) client {
	if user != "" {
		return client{user: user}
	}
	hostPort, _ := netip.ParseAddrPort(peer) // peers with no address count as one
	addr := hostPort.Addr().Unmap()
	if addr.Is6() {
		addr = netip.PrefixFrom(addr, 64).Masked().Addr() // one host has all of these
	}
	return client{network: addr}
}

// buckets holds a token bucket for each recent client.
type buckets struct {
	limit    rate.Limit
	burst    int
	byClient *lru.Cache[client, *rate.Limiter]
}

func newBuckets(limit rate.Limit, burst int) *buckets {
	byClient, _ := lru.New[client, *rate.Limiter](maxClients) // it fails only for a size below one
	return &buckets{limit, burst, byClient}
}

func (b *buckets) of(c client) *rate.Limiter {
	if bucket, ok := b.byClient.Get(c); ok {
		return bucket
	}
	bucket := rate.NewLimiter(b.limit, b.burst)
	if first, ok, _ := b.byClient.PeekOrAdd(c, bucket); ok {
		return first
	}
	return bucket
}

func (b *buckets) spend(c client) *refusal {
	bucket := b.of(c)
	if bucket.Allow() {
		return nil
	}
	return refusedRate(max(time.Second, time.Duration((1-bucket.Tokens())/float64(b.limit)*float64(time.Second))))
}

const (
	guessBurst    = 20
	guessInterval = time.Second
)

// guesses limits how fast an address can try passwords.
type guesses struct {
	left  *buckets
	seed  maphash.Seed
	wrong *lru.Cache[uint64, struct{}]
}

func newGuesses() *guesses {
	wrong, _ := lru.New[uint64, struct{}](maxClients) // it fails only for a size below one
	return &guesses{newBuckets(rate.Every(guessInterval), guessBurst), maphash.MakeSeed(), wrong}
}

// allow reports whether from may learn if its claim was right. When it has no
// guess left it may not either way, or a refusal would be as good as an answer.
// Repeating a wrong claim costs nothing, so that one client with a stale
// password does not lock out its neighbours.
func (g *guesses) allow(from client, c claim, right bool) bool {
	if bucket, ok := g.left.byClient.Peek(from); ok && bucket.Tokens() < 1 {
		return false
	}
	if right {
		return true
	}
	type guess struct {
		client
		claim
	}
	repeated, _ := g.wrong.ContainsOrAdd(maphash.Comparable(g.seed, guess{from, c}), struct{}{})
	return repeated || g.left.of(from).Allow()
}
