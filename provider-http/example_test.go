package providerhttp_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"

	providerhttp "github.com/skills-fs/skills-fs/provider-http"
	"github.com/skills-fs/skills-fs/vfs"
)

func Example() {
	echo := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(w, r.Body)
	}))
	defer echo.Close()

	provider, err := providerhttp.New(providerhttp.Config{URL: echo.URL})
	if err != nil {
		log.Fatal(err)
	}
	defer provider.Close()

	result, err := provider.Call(context.Background(), vfs.Request{
		Action: "send", Params: []byte(`{"text":"hi"}`), Intent: vfs.IntentWrite,
	})
	fmt.Println(string(result), err)
	// Output: {"action":"send","params":{"text":"hi"}} <nil>
}

func ExampleProvider_Do() {
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, "nothing at "+r.URL.Path, http.StatusNotFound)
	}))
	defer api.Close()

	provider, err := providerhttp.New(providerhttp.Config{URL: api.URL + "/v1"})
	if err != nil {
		log.Fatal(err)
	}
	defer provider.Close()

	_, err = provider.Do(context.Background(), providerhttp.Exchange{Action: "getPet", Method: http.MethodGet, Path: "/pets/7"})
	fmt.Println(err)
	// Output: ENOENT: the provider answered 404 Not Found: nothing at /v1/pets/7
}
