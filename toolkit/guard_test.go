package toolkit

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/shell"
)

// The commands in this file are only ever judged. Never give one to a shell.
var fence = guard{workspace: "/made/up", temp: "/made/temp"}

func judge(script string) error {
	return fence.script(script, fence.workspace, func(string) (string, bool) { return "", false })
}

func TestGuard(t *testing.T) {
	for _, script := range []string{
		`rm -rf /`, `rm -f -R //`, `/bin/rm --rec -- /*`, `\r"m" / -fr`, `rm -rf ~`, `rm -rf "$HOME"`, `rm -rf $UNSET/*`, `rm -rf .`,
		`rm -rf {a,/}`, `rm -rf a/../..`, `d=/; rm -rf $d`, `cd / && rm -rf *`, `sudo -u root rm -rf /`, `bash -lc 'rm -rf /'`,
		`eval "rm -rf /"`, `echo $(rm -rf /)`, `chmod -R 777 /`, `chown me ../x`, `find / -delete`, `dd of=/dev/sda`, `mkfs.ext4 x`,
		`timeout -s KILL 5s rm -rf /`, `env -i A=b nice -n 5 rm -rf /`, `sudo --user root -- reboot`, `sudo -Eu root halt`, `xargs -0 -I{} chmod 0 /`,
		`timeout $(cat t) rm -rf /`, `cd ..; rm -rf up`, `sudo --login env rm -rf /`,
	} {
		assert.ErrorContains(t, judge(script), "PERMISSION_DENIED", script)
	}
	for _, script := range []string{
		`rm -rf build *`, `echo rm -rf /`, `(cd /); rm -rf build`, `d=$(mktemp -d); rm -rf "$d/"`, `for d in a b; do rm -r $d/; done`,
		`chmod -R 755 .`, `find . -delete`, `rm -rf /made/temp/x`, `dd if=a of=/dev/null`, `echo {1..99999999999}`, `if`,
		`ls | xargs -0 grep -l shutdown`, `timeout 9 npm run halt`, `env A=b grep -r reboot .`, `command -v reboot`, `sudo -u halt ls`,
		`read d; rm -rf $d/`, `source vars; rm -rf $d/`, `cd /; cd -; rm -rf build`,
	} {
		assert.NoError(t, judge(script), script)
	}
}

func TestRefusedCommandNeverReachesTheExecutor(t *testing.T) {
	w := workspace{guard: fence, run: func(context.Context, shell.Call) (int, error) { return 0, errors.New("the stub") }}
	_, err := w.external(t.Context(), shell.Call{Args: []string{"/bin/rm", "-rf", "/"}, Dir: fence.workspace})
	require.ErrorContains(t, err, "refusing")
	_, err = w.external(t.Context(), shell.Call{Args: []string{"make"}, Dir: fence.workspace})
	require.EqualError(t, err, "the stub")
}

func TestWithoutLandlockProgramsAreOffUnlessTurnedOn(t *testing.T) {
	w, none := workspace{}, errors.New("no Landlock")
	require.NoError(t, w.allow(Options{}, none))
	require.Nil(t, w.run)
	require.ErrorIs(t, w.allow(Options{Programs: ProgramsConfined}, none), none)
	require.NoError(t, w.allow(Options{Programs: ProgramsAlways}, none))
	require.NotNil(t, w.run)
}

func FuzzGuard(f *testing.F) {
	f.Add(`d=/; cd "$d" && sh -c 'find {a,b} -delete' ${x:-~}`)
	f.Fuzz(func(t *testing.T, script string) {
		if err := judge(script); err != nil {
			require.IsType(t, &Error{}, err)
		}
	})
}
