package httpserve_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"strings"

	"github.com/skills-fs/skills-fs/httpserve"
	"github.com/skills-fs/skills-fs/vfs"
)

func Example() {
	fs, err := vfs.NewFileSystem(vfs.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer fs.Close()
	if err := fs.Reload(vfs.Tree{Users: []vfs.User{{Name: "agent", Password: "a long random token"}}}); err != nil {
		log.Fatal(err)
	}

	greet := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		caller, _ := fs.CallerOf(r.Context())
		fmt.Fprintln(w, "hello,", caller.User)
	})
	server, err := httpserve.New(fs, greet, httpserve.Options{})
	if err != nil {
		log.Fatal(err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	go server.Serve(listener)                   //nolint:errcheck // an example
	defer server.Shutdown(context.Background()) //nolint:errcheck // an example

	for _, token := range []string{"a guess", "a long random token"} {
		request, _ := http.NewRequest(http.MethodGet, "http://"+listener.Addr().String(), nil)
		request.Header.Set("Authorization", "Bearer "+token)
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			log.Fatal(err)
		}
		text, _ := io.ReadAll(response.Body)
		response.Body.Close()
		fmt.Print(response.StatusCode, " ", string(text))
	}
	// Output:
	// 401 {"errno":"EACCES","error":"the user name or the password is wrong","path":"/"}
	// 200 hello, agent
}

func ExampleMetrics() {
	metrics := httpserve.NewMetrics()
	fs, err := vfs.NewFileSystem(vfs.Config{Observers: []vfs.Observer{metrics}, WriteMetrics: metrics.WriteText})
	if err != nil {
		log.Fatal(err)
	}
	defer fs.Close()
	metrics.Watch(fs)

	_, _ = fs.OpenRead("/missing")
	text, _ := fs.OpenRead("/sys/metrics")
	for line := range strings.Lines(string(text)) {
		if strings.Contains(line, "ENOENT") {
			fmt.Print(line)
		}
	}
	// Output: skills_fs_operation_errors_total{errno="ENOENT",op="read"} 1
}
