package vfs

import (
	"strings"
)

// lesson is what guidance says about one sort of thing, where the reader has any.
type lesson struct {
	text string
	// applies reports whether the lesson is about s.
	applies func(c Client, s sight) bool
	// example is what to add to the path of such a sight to get a file to cat. No
	// example writes: an agent may run it just to see what happens.
	example    string
	hasExample bool
}

var lessons = []lesson{{
	text:       "**read**: `cat` the file. Reading and listing never perform an action.",
	applies:    func(c Client, s sight) bool { return s.mount.entry.Kind == KindAPI && c.mayQuery(s.place) },
	hasExample: true,
}, {
	text: "**write**: each `echo PAYLOAD > FILE` performs the action once. A parameter marked ? is optional. " +
		"Then read the outcome in the same shell, from the file itself if it is not also marked read.",
	applies: Client.mayAct,
}, {
	text:    "`FILE.help`, which is not listed, has the schema of a file that you write and a command that works.",
	applies: func(c Client, s sight) bool { return s.param == "" && c.mayAct(s) },
	example: helpSuffix, hasExample: true,
}, {
	text: "`sys/result` holds the outcome of your last action, and `sys/error` the reason for your last failure. " +
		"Always check: the shell does not report a failure for text, bytes or unfinished JSON.",
	applies: func(c Client, s sight) bool { return !c.fs.config.NoSys && c.mayAct(s) },
}, {
	text: "**stream**: a queue of lines; writing adds to it. Reading `NAME`, even through `*`, takes its lines away, and `NAME.peek` only shows them. " +
		"`NAME.wait` takes and `NAME.follow` shows new lines, and neither ends.",
	applies: func(_ Client, s sight) bool { return s.mount.entry.Kind == KindStream },
	example: ".peek", hasExample: true,
}, {
	text:    "`{name}` in a path stands for a value: put yours there, and it is sent as that parameter. `ls` shows the values that are listed.",
	applies: func(_ Client, s sight) bool { return s.param != "" },
}, {
	text:    "A folder's own `AGENTS.md` tells of what is in it.",
	applies: func(c Client, s sight) bool { return s.isDir() && c.mayReadPath(s.table, join(s.path, guideName)) },
	example: "/" + guideName, hasExample: true,
}}

func (c Client) mayAct(s sight) bool {
	return s.mount.entry.Kind == KindAPI && c.mayWrite(s.place) == nil
}

// instructions says how the sights are used, with commands that run from the top
// of the tree. If mountPoint is set, they go there first.
func (c Client) instructions(sights []sight, mountPoint string) string {
	var text strings.Builder
	var commands []string
	for _, l := range lessons {
		taught := false
		for _, s := range sights {
			if taught && s.vague || !l.applies(c, s) {
				continue
			}
			if !taught {
				text.WriteString("- " + l.text + "\n")
				taught = true
			}
			if !l.hasExample {
				break
			}
			if file := s.path + l.example; !s.vague && c.mayReadPath(s.table, file) {
				commands = append(commands, "cat "+shellPath(file))
				break
			}
		}
	}
	if commands == nil {
		return text.String()
	}
	if mountPoint != "" {
		commands = append([]string{"cd " + shellWord(mountPoint)}, commands...)
	}
	return text.String() + "\n" + shellBlock(commands...)
}
