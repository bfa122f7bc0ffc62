//go:build unix

package providerlocal_test

import (
	"context"
	"fmt"
	"log"

	providerlocal "github.com/skills-fs/skills-fs/provider-local"
	"github.com/skills-fs/skills-fs/vfs"
)

func ExampleNewCommand() {
	echo, err := providerlocal.NewCommand(providerlocal.CommandConfig{Argv: []string{"cat"}})
	if err != nil {
		log.Fatal(err)
	}
	result, err := echo.Call(context.Background(), vfs.Request{Action: "status"})
	fmt.Printf("%s%v\n", result, err)
	// Output:
	// {"action":"status","params":{}}
	// <nil>
}
