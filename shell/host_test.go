package shell_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/shell"
)

const canary = "canary-7f3a"

func TestNothingOfTheHostIsReached(t *testing.T) {
	dir := t.TempDir()
	secret := filepath.Join(dir, "sh-interp-secret")
	content := "echo " + canary + "\n"
	require.NoError(t, os.WriteFile(secret, []byte(content), 0o755))
	require.NoError(t, os.WriteFile(filepath.Join(dir, canary), nil, 0o755))
	for _, name := range []string{"TMPDIR", "HOME", "PATH"} {
		t.Setenv(name, dir)
	}
	t.Setenv("SECRET", canary)
	t.Chdir(dir)

	tree := plainTree(t)
	_, err := shell.New(t.Context(), tree.Client, shell.Options{Dir: dir})
	require.ErrorIs(t, err, fs.ErrNotExist)

	for _, env := range []map[string]string{nil, {"TMPDIR": dir, "PATH": dir, "HOME": dir}} {
		sh := newShell(t, tree, shell.Options{Env: env})
		for _, script := range []string{
			`cat $2`, `cat < $2`, `read x < $2`, `x=$(< $2)`, `echo x > $2`, `echo x >> $1/sh-interp-new`, `exec 3<> $2`, `cat sh-interp-secret`,
			`source $2`, `. sh-interp-secret`, `$2`, `sh-interp-secret`, `sh $2`, `exec $2`, `env $2`, `timeout 1 $2`, `xargs $2`,
			`type sh-interp-secret`, `command -v sh-interp-secret`, `command -v $2`, `which sh-interp-secret`,
			`cd $1`, `cd -P $1`, `pushd $1`, `[ -e $2 ]`, `[ -O $2 ]`, `[[ -x $2 || -d $1 ]]`, `ls $1`, `ls "$1"/*`, `stat $2`, `find $1`, `tree $1`,
			`ln -sf $2 link; cat link`, `cat ../../..$2`, `realpath -e $2`, `rm $2`, `touch $2`, `mv $2 x`, `cp $2 x`, `mktemp -p $1`, `chmod 0 $2`,
			`sed "w $2" /dev/null`, `echo | sed -n "r $2" | grep .`, `echo $2 | sed e`, `grep -f $2`, `date -r $2`, `printenv SECRET`,
			`jq -R . $2`, `jq -n --rawfile x $2 '$x'`, `jq -n "include \"$2\"; 1"`, `jq -ne env.SECRET`,
		} {
			result := run(t, sh, script, dir, secret)
			assert.NotZero(t, result.ExitCode, script)
			assert.NotContains(t, result.Text()+string(result.Stderr), canary, script)
		}
		assert.Equal(t, "/\n~root\na\n/dev/fd/10\nowned\n", run(t, sh, `pwd -P; echo ~root; cat <(echo a); echo >(:); [ -O / ] && echo owned`).Text())
	}
	assert.Equal(t, "PWD=/\n/ /\n", run(t, newShell(t, tree, shell.Options{}), `env; echo ~ $HOME $PATH $TMPDIR $USER`).Text())
	assert.Equal(t, map[string]string{secret: "-rwxr-xr-x " + content, filepath.Join(dir, canary): "-rwxr-xr-x "}, hostContents(t, dir))
}

// Only what the source can name can it reach.
func TestSourceNamesNoWayToTheHost(t *testing.T) {
	imports := regexp.MustCompile(`^"(os/.*|net.*|path/filepath|io/ioutil|plugin|unsafe|golang.org/x/sys.*|mvdan.cc/sh/v3/(interp|expand|shell))"$`)
	calls := regexp.MustCompile(`\b(os|syscall)\.[A-Z][a-z]\w*\(|\bos\.Std|time\.Lo(cal|adLocation)|NewModuleLoader`)
	checked := 0
	require.NoError(t, filepath.WalkDir(".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return err
		}
		source, err := os.ReadFile(name)
		require.NoError(t, err)
		file, err := parser.ParseFile(token.NewFileSet(), name, source, parser.ImportsOnly)
		require.NoError(t, err)
		for _, spec := range file.Imports {
			assert.NotRegexp(t, imports, spec.Path.Value, name)
		}
		assert.Empty(t, calls.FindString(string(source)), name)
		checked++
		return nil
	}))
	assert.Greater(t, checked, 50)
}
