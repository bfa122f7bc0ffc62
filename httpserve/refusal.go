package httpserve

import (
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"strconv"
	"syscall"
	"time"

	"github.com/skills-fs/skills-fs/vfs"
)

// OpRequest is the operation by which the filesystem's observers, such as its
// audit log, learn of a request that was refused for who or what sent it.
const OpRequest vfs.Op = "request"

// Anyone who can connect can be refused, and must not fill the audit log's disk.
const (
	reportsPerSecond = 10
	reportBurst      = 1000
)

// nobody stands for a stranger in reports, where zero would read as root.
const nobody = 65534

// refusal is an answer that the server gives in place of the handler.
type refusal struct {
	status     int
	code       syscall.Errno
	reason     string
	retryAfter time.Duration
	reported   bool // observers are told
}

func forbidden(reason string) *refusal {
	return &refusal{status: http.StatusForbidden, code: syscall.EACCES, reason: reason, reported: true}
}

var (
	refusedRemote = forbidden("this tree has no users, so it serves only its own machine, at localhost or 127.0.0.1 and through no proxy; " +
		"to serve others, add users to the configuration")
	refusedPage     = forbidden("this request comes from a web page of another origin; to let that page in, add its origin to --allowed-origins or --cors-origins")
	refusedPrefetch = &refusal{status: http.StatusForbidden, code: syscall.EACCES, reason: "nothing here may be prefetched, since reading a stream takes from it"}
	refusedMetrics  = forbidden("your profile does not let you read /sys/metrics, which this needs")

	// Most clients try without credentials first, so that is not worth a report.
	refusedAnonymous = &refusal{status: http.StatusUnauthorized, code: syscall.EACCES, reason: "sign in: send a user's name and password by Basic auth, or the password as a Bearer token"}
	refusedPassword  = &refusal{status: http.StatusUnauthorized, code: syscall.EACCES, reason: "the user name or the password is wrong", reported: true}
	refusedGuessing  = &refusal{status: http.StatusTooManyRequests, code: syscall.EACCES, reason: "too many wrong passwords came from this address; wait, then try again", retryAfter: guessInterval, reported: true}

	refusedConnections = &refusal{status: http.StatusServiceUnavailable, code: syscall.EBUSY, reason: "too many connections are open; nothing was done, so try again, or raise --max-connections", retryAfter: time.Second}
	refusedStopping    = &refusal{status: http.StatusServiceUnavailable, code: syscall.ESHUTDOWN, reason: "the server is shutting down; nothing was done"}
)

func refusedRate(wait time.Duration) *refusal {
	return &refusal{status: http.StatusTooManyRequests, code: syscall.EBUSY, retryAfter: wait,
		reason: "too many requests; nothing was done, so wait and try again, or raise --rate-limit-rps"}
}

func refusedSize(limit int64) *refusal {
	return &refusal{status: http.StatusRequestEntityTooLarge, code: syscall.EFBIG,
		reason: fmt.Sprintf("the request is larger than the limit of %d bytes; nothing was done, so send less, or raise --max-request-size", limit)}
}

func (s *Server) refuse(w http.ResponseWriter, r *http.Request, refused *refusal) {
	if refused.reported && s.reports.Allow() {
		s.report(r, refused)
	}
	header := w.Header()
	if refused.status == http.StatusUnauthorized {
		header.Add("WWW-Authenticate", `Basic realm="skills-fs", charset="UTF-8"`)
		header.Add("WWW-Authenticate", `Bearer realm="skills-fs"`)
	}
	if refused.retryAfter > 0 {
		header.Set("Retry-After", strconv.FormatFloat(math.Ceil(refused.retryAfter.Seconds()), 'f', 0, 64))
	}
	if r.ContentLength != 0 {
		header.Set("Connection", "close") // or the answer would wait for the body
	}
	writeError(w, r, refused.status, refused.code, refused.reason)
}

// report leaves out the name that the request gave, which is often a password in the wrong field.
func (s *Server) report(r *http.Request, refused *refusal) {
	path := fmt.Sprintf("%.256s", r.URL.Path)
	caller, _ := s.fs.CallerOf(r.Context()) // it fails only for one who has not signed in
	if caller.User == "" {
		caller.UID, caller.GID = nobody, nobody
	}
	caller.Origin = "http"
	op := vfs.Operation{
		Op: OpRequest, Path: path, Caller: caller, Start: time.Now(), Refused: true,
		Err: &vfs.Error{Code: refused.code, Op: string(OpRequest), Path: path, Reason: "from " + r.RemoteAddr + ": " + refused.reason},
	}
	for _, observer := range s.fs.Config().Observers {
		observer.Observe(op)
	}
}

// writeError has the form of the front ends' own errors.
func writeError(w http.ResponseWriter, r *http.Request, status int, code syscall.Errno, reason string) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("X-Errno", vfs.CodeName(code))
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(map[string]string{"errno": vfs.CodeName(code), "error": reason, "path": fmt.Sprintf("%.4096s", r.URL.Path)}) // the client has left
}
