package cluster_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/skills-fs/skills-fs/cluster"
	"github.com/skills-fs/skills-fs/vfs"
)

// Each host that runs this adds a job, and takes those that are waiting.
func Example() {
	fleet, err := cluster.New(cluster.Options{URL: os.Getenv("NATS_URL"), Name: "fleet"})
	if err != nil {
		log.Fatal(err)
	}
	fsys, err := vfs.NewFileSystem(vfs.Config{Cluster: fleet})
	if err != nil {
		log.Fatal(err)
	}
	defer fsys.Close()
	if err := fsys.Mount(vfs.MountEntry{Path: "/jobs", Kind: vfs.KindStream, Shared: true}); err != nil {
		log.Print(err)
		return
	}

	ctx := context.Background()
	if _, err := fsys.WriteFile(ctx, "/jobs", []byte("resize cat.png\n"), vfs.WriteOptions{}); err != nil {
		log.Print(err)
		return
	}
	for job, err := range fsys.ReadLines(ctx, "/jobs") {
		fmt.Println(job, err)
	}
}
