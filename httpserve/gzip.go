package httpserve

import (
	"net/http"
	"strings"

	"github.com/klauspost/compress/gzhttp"
)

// A compressed response has other bytes, so it needs another entity tag, or a
// download could be resumed with a range of the wrong ones.
const (
	tagSuffix = "-gzip"
	tagEnd    = tagSuffix + `"`
)

func compressing(next http.Handler) http.Handler {
	wrap, _ := gzhttp.NewWrapper(gzhttp.EnableZstd(false), gzhttp.SuffixETag(tagSuffix)) // these options are valid
	compressed := wrap(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		holdsCompressed := strings.Contains(header(r, "If-None-Match"), tagEnd)
		next.ServeHTTP(&gzipWriter{ResponseWriter: w, holdsCompressed: holdsCompressed}, withPlainTags(r))
	}))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if header(r, "Upgrade") != "" {
			next.ServeHTTP(w, withPlainTags(r))
		} else {
			compressed.ServeHTTP(w, r)
		}
	})
}

// withPlainTags gives the handler back the tags that it knows. That of If-Range
// must stay, and so fail to match.
func withPlainTags(r *http.Request) *http.Request {
	for _, key := range [...]string{"If-Match", "If-None-Match", "If"} {
		if list := strings.Join(r.Header[key], ", "); strings.Contains(list, tagEnd) {
			r = r.Clone(r.Context())
			r.Header.Set(key, strings.ReplaceAll(list, tagEnd, `"`))
		}
	}
	return r
}

// gzipWriter stands between the handler and the compressor.
type gzipWriter struct {
	http.ResponseWriter
	holdsCompressed bool // the client asks whether its compressed copy is current
	wrote           bool
}

func (w *gzipWriter) WriteHeader(status int) {
	if tag, quoted := strings.CutSuffix(w.Header().Get("Etag"), `"`); quoted && w.holdsCompressed && status == http.StatusNotModified {
		w.Header().Set("Etag", tag+tagEnd)
	}
	w.ResponseWriter.WriteHeader(status)
}

func (w *gzipWriter) Write(p []byte) (int, error) {
	w.wrote = w.wrote || len(p) > 0
	return w.ResponseWriter.Write(p)
}

func (w *gzipWriter) Flush() { _ = w.FlushError() }

// FlushError sends the header of a stream that has no record yet, which the
// compressor would hold back until it knew what to compress.
func (w *gzipWriter) FlushError() error {
	if !w.wrote {
		w.wrote = true
		w.Header().Set(gzhttp.HeaderNoCompression, "1")
		_, _ = w.ResponseWriter.Write(nil) // the flush meets the same error
		w.Header().Del(gzhttp.HeaderNoCompression)
	}
	return http.NewResponseController(w.ResponseWriter).Flush()
}

func (w *gzipWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }
