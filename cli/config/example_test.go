package config_test

import (
	"fmt"

	"github.com/skills-fs/skills-fs/cli/config"
)

func ExampleParse() {
	c, err := config.Parse([]byte(`{
	// Comments and trailing commas are fine.
	"mounts": [{"path": "/hello", "kind": "blob", "data": "world"},],
}`), "app.json", ".", config.Options{})
	if err != nil {
		fmt.Println(err)
		return
	}
	defer c.Close()
	fmt.Printf("%s: %s\n", c.Tree.Mounts[0].Path, c.Tree.Mounts[0].BlobData)
	// Output: /hello: world
}

func ExampleProblems() {
	_, err := config.Parse([]byte(`{
  "lockTimeout": 30,
  "mounts": [{"path": "/hello", "kind": "blob", "date": "world"}]
}`), "app.json", ".", config.Options{})
	fmt.Println(err)
	// Output:
	// app.json:2:18: "lockTimeout" needs a string here, not a number; write it like "30s" or "500ms", with a unit
	// app.json:3:49: unknown key "date" in a mount of kind "blob"; did you mean "data"?
}
