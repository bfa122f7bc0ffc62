package skillgen_test

import (
	"fmt"
	"log"
	"os"

	"github.com/skills-fs/skills-fs/skillgen"
)

func Example() {
	skill := skillgen.Skill{Name: "chat", Description: "Send chat messages."}
	folder, err := skill.Folder(skillgen.Tree{
		Mount:   "/mnt/chat",
		Entries: []skillgen.Entry{{Path: "send", Use: "write", Description: "Send a message."}},
	})
	if err != nil {
		log.Fatal(err)
	}

	dir, err := os.MkdirTemp("", "skills")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	root, err := os.OpenRoot(dir)
	if err != nil {
		log.Fatal(err)
	}
	defer root.Close()

	report, err := skillgen.NewWriter(root, "my-app").Write([]skillgen.Folder{folder})
	fmt.Println(report.Written, err)
	// Output: [chat/SKILL.md chat/AGENTS.md] <nil>
}
