package assemble_test

import (
	"context"
	"fmt"
	"log"

	"github.com/skills-fs/skills-fs/cli/assemble"
)

func Example() {
	ctx := context.Background()
	instance, err := assemble.Open(ctx, assemble.Options{Source: assemble.Source{
		Data: []byte(`{"mounts": [{"path": "/hello", "kind": "blob", "data": "world"}]}`),
	}})
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = instance.Shutdown(ctx) }()

	_, err = instance.Replace(ctx, []byte(`{"mount": []}`))
	fmt.Println(err)
	data, _ := instance.FS.ReadFile(ctx, "/hello")
	fmt.Printf("%s\n", data)
	// Output:
	// configuration:1:2: unknown key "mount" in the configuration; did you mean "mounts"?
	// world
}
