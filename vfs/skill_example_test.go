package vfs_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/skills-fs/skills-fs/skillgen"
	"github.com/skills-fs/skills-fs/vfs"
)

func ExampleSkillMounts() {
	fs, _ := vfs.NewFileSystem(vfs.Config{})
	defer fs.Close()
	mounts, _ := vfs.SkillMounts([]vfs.Skill{{
		Skill:        skillgen.Skill{Name: "notes", Description: "Keep notes.", BodyTemplate: "{{.Files}}"},
		ExposeAtRoot: true,
		Mounts:       []vfs.MountEntry{{Path: "/notes", Kind: vfs.KindMemory, Description: "One file a topic."}},
	}})
	_ = fs.Mount(mounts...)
	text, _ := fs.OpenRead("/SKILL.md")
	fmt.Print(string(text))
	// Output:
	// ---
	// name: notes
	// description: "Keep notes."
	// ---
	//
	// | Path | Use | About |
	// |-|-|-|
	// | `notes/` | ordinary files | One file a topic. |
}

// This installs a skill for a tree that defines none.
func ExampleClient_SkillFolder() {
	fs, _ := vfs.NewFileSystem(vfs.Config{})
	defer fs.Close()
	_ = fs.Mount(vfs.MountEntry{Path: "/jobs", Kind: vfs.KindStream})
	folder, err := fs.SkillFolder(context.Background(), vfs.DefaultSkill("My App"), "/mnt/app")
	if err != nil {
		log.Fatal(err)
	}

	dir, _ := os.MkdirTemp("", "skills") // such as .agents/skills
	defer os.RemoveAll(dir)
	root, _ := os.OpenRoot(dir)
	defer root.Close()
	report, err := skillgen.NewWriter(root, "/etc/app/skills-fs.json").Update([]skillgen.Folder{folder})
	fmt.Println(report.Written, err)
	// Output: [my-app/SKILL.md my-app/AGENTS.md] <nil>
}
