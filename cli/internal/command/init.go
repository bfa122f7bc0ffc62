package command

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/spf13/pflag"
)

const defaultConfig = "skills-fs.json"

//go:embed starter.jsonc
var starter string

var initCommand = command{
	name: "init", synopsis: "[--config FILE]",
	summary:  "Write a small configuration that works, to start from",
	examples: []string{"init", "init --config app.json"},
	declare: func(flags *pflag.FlagSet) action {
		path := defaultConfig
		textFlag(flags, &path, "config", kindFile, "the file to make")
		return func(_ context.Context, call invocation) error {
			if err := writeStarter(path); err != nil {
				return err
			}
			fmt.Fprintf(call.Out, `Wrote %[2]s. Next:

  mkdir -p mnt
  %[1]s fuse --config %[2]s --mountpoint mnt --daemon --pidfile skills-fs.pid
  %[1]s skill install --config %[2]s --mountpoint mnt
  echo '{"text":"hello"}' > mnt/note
  cat mnt/note
  %[1]s stop --pidfile skills-fs.pid

Without FUSE: %[1]s sh --config %[2]s
`, program, shellWord(nearby(path)))
			return nil
		}
	},
}

func writeStarter(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists, and was left as it is; name another file with --config", nearby(path))
	} else if err != nil {
		return err
	}
	_, err = file.WriteString(starter)
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}
