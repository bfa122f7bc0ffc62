package providerhttp

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/vfs"
)

// BenchmarkAgainstBareClient reports the provider's rate as a multiple of that
// of an http.Client that posts and reads the reply into a buffer of its size, as
// the median of alternating calls.
func BenchmarkAgainstBareClient(b *testing.B) {
	for _, req := range []vfs.Request{read, write} {
		for _, size := range []int{1 << 10, 1 << 20} {
			b.Run(fmt.Sprintf("%s/%d", req.Action, size), func(b *testing.B) {
				const member = `{"id":12345,"text":"a \"b\" c"},`
				body := `{"items":[` + strings.Repeat(member, size/len(member)) + `{}]}`
				s := serve(b, Config{}, reply(200, body, "Content-Length", strconv.Itoa(len(body))))
				ctx, cancel := context.WithTimeout(b.Context(), time.Hour)
				defer cancel()
				client, url := &http.Client{Transport: &http.Transport{}}, s.url.String()
				defer client.CloseIdleConnections()
				bare := func() error {
					post, _ := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(req.Body()))
					post.Header.Set("Content-Type", "application/json")
					resp, err := client.Do(post)
					if err != nil {
						return err
					}
					defer resp.Body.Close()
					_, err = io.ReadFull(resp.Body, make([]byte, resp.ContentLength))
					return err
				}
				var total time.Duration
				var ratios []float64
				for b.Loop() {
					start := time.Now()
					_, err := s.Call(ctx, req)
					ours := time.Since(start)
					bareErr := bare()
					total, ratios = total+ours, append(ratios, float64(time.Since(start)-ours)/float64(ours))
					require.NoError(b, err)
					require.NoError(b, bareErr)
				}
				slices.Sort(ratios)
				b.ReportMetric(float64(total)/float64(b.N), "ns/op")
				b.ReportMetric(ratios[len(ratios)/2], "x-floor")
			})
		}
	}
}
