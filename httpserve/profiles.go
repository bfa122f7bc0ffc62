package httpserve

import (
	"cmp"
	"fmt"
	"net/http"
	"runtime/pprof"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const profilesPath = "/debug/pprof/"

// serveProfile answers "go tool pprof". Importing net/http/pprof for it would
// also publish the profiles on the default mux of every program that uses this package.
func serveProfile(w http.ResponseWriter, r *http.Request) {
	name := strings.TrimPrefix(r.URL.Path, profilesPath)
	w.Header().Set("X-Content-Type-Options", "nosniff")
	switch profile := pprof.Lookup(name); {
	case name == "":
		fmt.Fprintln(w, "profile")
		for _, p := range pprof.Profiles() {
			fmt.Fprintln(w, p.Name())
		}
	case name == "profile":
		serveCPUProfile(w, r)
	case profile == nil:
		writeError(w, r, http.StatusNotFound, syscall.ENOENT, "there is no such profile; "+profilesPath+" lists them")
	default:
		debug, _ := strconv.Atoi(r.URL.Query().Get("debug")) // without a number it is the binary form
		_ = profile.WriteTo(w, debug)                        // the client has left
	}
}

func serveCPUProfile(w http.ResponseWriter, r *http.Request) {
	length, err := time.ParseDuration(cmp.Or(r.URL.Query().Get("seconds"), "30") + "s")
	if err != nil || length <= 0 {
		writeError(w, r, http.StatusBadRequest, syscall.EINVAL, "seconds must be a positive number")
		return
	}
	if err := pprof.StartCPUProfile(w); err != nil {
		writeError(w, r, http.StatusConflict, syscall.EBUSY, err.Error())
		return
	}
	defer pprof.StopCPUProfile()
	select {
	case <-time.After(length):
	case <-r.Context().Done():
	}
}
