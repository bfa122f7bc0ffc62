package shell_test

import (
	"context"
	"fmt"
	"os"

	"github.com/skills-fs/skills-fs/shell"
	"github.com/skills-fs/skills-fs/vfs"
)

func Example() {
	ctx := context.Background()
	fs, _ := vfs.NewFileSystem(vfs.Config{})
	defer fs.Close()
	_ = fs.AddProvider("chat", vfs.ProviderFunc(func(_ context.Context, req vfs.Request) ([]byte, error) {
		return req.Params, nil
	}))
	_ = fs.Mount(vfs.MountEntry{Path: "/chat/send", Kind: vfs.KindAPI, Provider: "chat", Write: "send", WriteParams: vfs.WriteRaw})

	sh, _ := shell.New(ctx, fs.Client, shell.Options{Dir: "/chat"})
	result, _ := sh.Run(ctx, `echo $1 > send && cat send`, "hi; rm -rf *")
	fmt.Println(result.Text())

	_, err := sh.Run(ctx, `cd / && cat missing.txt`)
	fmt.Println(err)
	// Output:
	// {"_payload":"hi; rm -rf *"}
	// exit status 1: cat: /missing.txt: No such file or directory
}

func ExampleTemplate() {
	ctx := context.Background()
	fs, _ := vfs.NewFileSystem(vfs.Config{})
	defer fs.Close()
	sh, _ := shell.New(ctx, fs.Client, shell.Options{})

	command := shell.Template([]string{`echo "got: `, `" | cat -n`}, []string{`"$(reboot)"`})
	command.Stdout = os.Stdout
	_, _ = sh.Exec(ctx, command)
	// Output: 1	got: "$(reboot)"
}

func ExampleExternalFunc() {
	ctx := context.Background()
	fs, _ := vfs.NewFileSystem(vfs.Config{})
	defer fs.Close()
	sh, _ := shell.New(ctx, fs.Client, shell.Options{External: func(_ context.Context, call shell.Call) (int, error) {
		if call.Args[0] != "greet" {
			return 0, shell.ErrNotFound
		}
		_, err := fmt.Fprintln(call.Stdout, "hello,", call.Args[1])
		return 0, err
	}})

	result, _ := sh.Exec(ctx, shell.Command{Script: `greet world; wave`, NoThrow: true})
	fmt.Print(result.Text(), string(result.Stderr), result.ExitCode)
	// Output:
	// hello, world
	// sh: wave: command not found
	// 127
}
