package provideropenapi_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	providerhttp "github.com/skills-fs/skills-fs/provider-http"
	provideropenapi "github.com/skills-fs/skills-fs/provider-openapi"
	"github.com/skills-fs/skills-fs/vfs"
)

func Example() {
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, r.Method, " ", r.URL)
	}))
	defer service.Close()

	ctx := context.Background()
	p, err := provideropenapi.New(ctx, provideropenapi.Config{Document: "testdata/pets.yaml", HTTP: providerhttp.Config{URL: service.URL}})
	if err != nil {
		log.Fatal(err)
	}
	defer p.Close()
	fsys, err := vfs.NewFileSystem(vfs.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer fsys.Close()
	mounts, _ := p.Mounts("shop", "/shop")
	if err := fsys.Reload(vfs.Tree{Providers: map[string]vfs.Provider{"shop": p}, Mounts: mounts}); err != nil {
		log.Fatal(err)
	}

	result, err := fsys.WriteFile(ctx, "/shop/pets/get", []byte(`{"limit": 2}`), vfs.WriteOptions{})
	fmt.Println(string(result), err)
	// Output: GET /pets?limit=2 <nil>
}
