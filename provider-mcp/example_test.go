package providermcp_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	providermcp "github.com/skills-fs/skills-fs/provider-mcp"
	"github.com/skills-fs/skills-fs/vfs"
)

func Example() {
	server := httptest.NewServer(adder())
	defer server.Close()

	provider, err := providermcp.New(providermcp.Config{URL: server.URL})
	if err != nil {
		log.Fatal(err)
	}
	defer provider.Close()
	fsys, err := vfs.NewFileSystem(vfs.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer fsys.Close()

	<-provider.Start(nil, func() {
		mounts, _ := provider.Mounts("math", "/math")
		if err := fsys.Reload(vfs.Tree{Providers: map[string]vfs.Provider{"math": provider}, Mounts: mounts}); err != nil {
			log.Print(err)
		}
	})

	result, err := fsys.WriteFile(context.Background(), "/math/add", []byte(`{"a": 2, "b": 3}`), vfs.WriteOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s", result)
	// Output: {"sum":5}
}

func adder() http.Handler {
	type terms struct {
		A int `json:"a"`
		B int `json:"b"`
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "math"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "add"}, func(_ context.Context, _ *mcp.CallToolRequest, in terms) (*mcp.CallToolResult, map[string]int, error) {
		return nil, map[string]int{"sum": in.A + in.B}, nil
	})
	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil)
}
