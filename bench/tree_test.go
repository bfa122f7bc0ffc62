//go:build linux

package bench

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	providerhttp "github.com/skills-fs/skills-fs/provider-http"
	"github.com/skills-fs/skills-fs/shell"
	"github.com/skills-fs/skills-fs/vfs"
)

const (
	receipt = "received"
	// held is always locked, so that an attempt on it shows whether locks are real.
	held = "/locks/held"
	seed = "cp -r /seed/* /work"
)

// answers has the provider's result for each action.
var answers = sync.OnceValue(func() map[string][]byte {
	all := map[string][]byte{"send": []byte(`{"` + receipt + `":true}`), "slow": document(small)}
	for _, size := range []int{small, large} {
		all[fmt.Sprint("read", size)] = document(size)
	}
	for _, n := range []int{few, many} {
		names := make([]string, n)
		for i := range names {
			names[i] = entry(i)
		}
		all[fmt.Sprint("list", n)] = must(json.Marshal(names))
	}
	return all
})

// app is the provider. It does next to nothing, so as to hide nobody's cost.
type app struct{ calls atomic.Int64 }

func (a *app) Call(_ context.Context, req vfs.Request) ([]byte, error) {
	switch req.Action {
	case "tally":
		return fmt.Appendf(nil, "%d calls\n", a.calls.Load()), nil
	case "slow":
		time.Sleep(5 * time.Millisecond)
	case "send":
		if !bytes.HasSuffix(bytes.TrimSpace(req.Params), []byte(payloadEnd)) {
			return nil, errors.New("the payload is not whole")
		}
	}
	a.calls.Add(1)
	return answers()[req.Action], nil
}

func (a *app) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var req vfs.Request
	var result []byte
	err := json.NewDecoder(r.Body).Decode(&req)
	if err == nil {
		result, err = a.Call(r.Context(), req)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Length", strconv.Itoa(len(result)))
	_, _ = w.Write(result)
}

// venue is what every server is told.
type venue struct {
	dir      string // the fixtures
	provider string // the URL of an app
}

func (v venue) tree() vfs.Tree {
	mounts := []vfs.MountEntry{
		{Path: "/host", Kind: vfs.KindHostDir, Root: v.dir + "/host"},
		{Path: "/seed", Kind: vfs.KindHostDir, Root: v.dir + "/work"},
		{Path: "/work", Kind: vfs.KindMemory},
		{Path: held, Kind: vfs.KindAPI, Provider: "go", Write: "send"},
	}
	add := func(entry vfs.MountEntry, path ...any) {
		entry.Path = fmt.Sprint(path...)
		mounts = append(mounts, entry)
	}
	api := func(provider string, action ...any) vfs.MountEntry {
		return vfs.MountEntry{Kind: vfs.KindAPI, Provider: provider, Read: fmt.Sprint(action...)}
	}
	for _, path := range []string{blob(line), blob(small), blob(medium), blob(large), payload(line), payload(large)} {
		add(vfs.MountEntry{Kind: vfs.KindBlob, BlobData: fixtures()[path]}, path)
	}
	for _, size := range []int{small, large} {
		cached := api("go", "read", size)
		cached.CacheTTL = time.Hour
		add(cached, "/cached/", size)
		add(api("go", "read", size), "/go/", size)
		add(api("http", "read", size), "/http/", size)
	}
	for _, provider := range []string{"go", "http"} {
		add(api(provider, "tally"), "/", provider, "/tally")
		add(vfs.MountEntry{Kind: vfs.KindAPI, Provider: provider, Write: "send"}, "/", provider, "/send")
	}
	add(api("go", "slow"), "/go/slow")
	for _, n := range []int{few, many} {
		add(vfs.MountEntry{Kind: vfs.KindDynamicDir, Provider: "go", Read: fmt.Sprint("list", n), NoAgents: true}, "/lists/", n)
		add(vfs.MountEntry{Kind: vfs.KindBlob}, "/lists/", n, "/:name")
	}
	for caller := range crowd {
		add(vfs.MountEntry{Kind: vfs.KindStream}, "/streams/", caller)
		add(vfs.MountEntry{Kind: vfs.KindAPI, Provider: "go", Write: "send"}, "/locks/", caller)
		add(vfs.MountEntry{Kind: vfs.KindAPI, Provider: "go", Write: "send"}, "/events/", caller, "/send")
	}
	remote := must(providerhttp.New(providerhttp.Config{URL: v.provider}))
	return vfs.Tree{Mounts: mounts, Providers: map[string]vfs.Provider{"go": &app{}, "http": remote}}
}

func (v venue) filesystem(observers ...vfs.Observer) *vfs.FileSystem {
	fs := must(vfs.NewFileSystem(vfs.Config{Observers: observers}))
	must(0, fs.Reload(v.tree()))
	must(must(shell.New(bg, fs.Client, shell.Options{})).Run(bg, seed))
	must(0, fs.NewLocker().Lock(bg, held, vfs.LockOptions{}))
	return fs
}

var bg = context.Background()

// must is for setting up, much of which is done in servers that have no test to fail.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
