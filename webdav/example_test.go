package webdav_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"

	"github.com/skills-fs/skills-fs/vfs"
	"github.com/skills-fs/skills-fs/webdav"
)

func Example() {
	fs, err := vfs.NewFileSystem(vfs.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer fs.Close()
	chat := vfs.ProviderFunc(func(_ context.Context, req vfs.Request) ([]byte, error) {
		return fmt.Appendf(nil, "sent %s\n", req.Params), nil
	})
	err = fs.Reload(vfs.Tree{
		Providers: map[string]vfs.Provider{"chat": chat},
		Mounts:    []vfs.MountEntry{{Path: "/send", Kind: vfs.KindAPI, Provider: "chat", Write: "send"}},
	})
	if err != nil {
		log.Fatal(err)
	}

	handler := webdav.New(fs, webdav.Options{})
	server := httptest.NewServer(handler)
	defer server.Close()
	defer handler.Close()

	reply, err := http.Post(server.URL+"/send", "application/json", strings.NewReader(`{"text":"hi"}`))
	if err != nil {
		log.Fatal(err)
	}
	defer reply.Body.Close()
	_, _ = io.Copy(os.Stdout, reply.Body)
	// Output: sent {"text":"hi"}
}
