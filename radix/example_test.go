package radix_test

import (
	"fmt"
	"slices"

	"github.com/skills-fs/skills-fs/radix"
)

func Example() {
	edit := radix.Table[string]{}.Edit()
	edit.Add(radix.MustParse("/users/me/settings"), "my settings")
	edit.Add(radix.MustParse("/users/{id}/posts"), "posts")
	table := edit.Table()

	route, _ := table.Match("/users/me/posts")
	for name, value := range route.Pattern.Bind("/users/me/posts") {
		fmt.Println(route.Value, name, value)
	}

	cursor := table.Root()
	cursor = cursor.Step("users")
	cursor = cursor.Step("me")
	fmt.Println(slices.Collect(cursor.Children()))
	// Output:
	// posts id me
	// [posts settings]
}
