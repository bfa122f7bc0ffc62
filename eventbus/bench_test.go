package eventbus_test

import (
	"fmt"
	"strconv"
	"testing"
	"time"

	"github.com/skills-fs/skills-fs/eventbus"
)

// BenchmarkAmongBystanders reports the rate of publishing among 10,000
// subscribers that do not match, as a multiple of the rate among 10. They are
// siblings of the published paths, which is the worst place for them.
func BenchmarkAmongBystanders(b *testing.B) {
	paths := make([]string, 256)
	for i := range paths {
		paths[i] = fmt.Sprintf("/api/users/other-%d/profile", i)
	}
	for _, matching := range []int{0, 1} {
		b.Run(fmt.Sprintf("matching=%d", matching), func(b *testing.B) {
			round := func(bystanders int) func() time.Duration {
				bus := eventbus.New[int]()
				for i := range bystanders {
					bus.Subscribe("/api/users/"+strconv.Itoa(i), options{})
				}
				sub := bus.Subscribe([]string{"/elsewhere", "/api"}[matching], options{})
				return func() time.Duration {
					start := time.Now()
					for i, path := range paths {
						bus.Publish(path, i)
					}
					elapsed := time.Since(start)
					for range matching * len(paths) {
						sub.TryNext()
					}
					return elapsed
				}
			}
			few, many := round(10), round(10_000)
			var amongFew, amongMany time.Duration
			b.ReportAllocs()
			for b.Loop() {
				amongFew += few()
				amongMany += many()
			}
			b.ReportMetric(float64(amongMany)/float64(b.N*len(paths)), "ns/op")
			b.ReportMetric(float64(amongFew)/float64(amongMany), "x-among-10")
		})
	}
}

func BenchmarkSubscribeThenClose(b *testing.B) {
	for _, prefixes := range []string{"same", "different"} {
		for _, n := range []int{1000, 10_000} {
			b.Run(fmt.Sprintf("%s/%d", prefixes, n), func(b *testing.B) {
				bus, subs := eventbus.New[int](), make([]*eventbus.Subscription[int], n)
				for b.Loop() {
					for i := range subs {
						prefix := "/users/"
						if prefixes == "different" {
							prefix += strconv.Itoa(i)
						}
						subs[i] = bus.Subscribe(prefix, options{})
					}
					for _, sub := range subs {
						sub.Close()
					}
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*n), "ns/subscription")
			})
		}
	}
}
