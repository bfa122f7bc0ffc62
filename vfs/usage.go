package vfs

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/skills-fs/skills-fs/skillgen"
)

func payloadNoun(entry *MountEntry) string {
	switch entry.WriteParams {
	case WriteRaw:
		return "text"
	case WriteBase64:
		return "bytes"
	}
	return "JSON"
}

// usage says how to write to an api file. It is what an action file reads as
// before its caller has used it.
func (c Client) usage(at place) []byte {
	if c.mayWrite(at) != nil {
		return c.writeUsage(at)
	}
	// All who may write get one text, but for its last sentence.
	key, slot := usageKey{at.mount.id, at.path, c.mentionsHelp(at)}, &c.fs.usages[at.mount.id%uint64(len(c.fs.usages))]
	last := slot.Load()
	if last == nil || last.usageKey != key {
		last = &keptUsage{key, slices.Clip(c.writeUsage(at))}
		slot.Store(last)
	}
	return last.text
}

// usages keeps recent texts, as every open of an action file asks for one, even
// an open that only takes its lock.
type usages [256]atomic.Pointer[keptUsage]

type keptUsage struct {
	usageKey
	text []byte
}

type usageKey struct {
	mount        uint64
	path         string
	mentionsHelp bool
}

func (c Client) writeUsage(at place) []byte {
	entry, form := at.mount.entry, payloadFormOf(at.mount)
	text := fmt.Appendf(nil, "# %s\n", skillgen.Code(at.path))
	section := func(title, body string) {
		if strings.TrimSpace(body) != "" {
			text = fmt.Appendf(text, "\n%s\n\n%s", title, skillgen.Block(body))
		}
	}
	section("About:", cmp.Or(entry.Description, form.description))
	if err := c.mayWrite(at); err != nil {
		return fmt.Appendf(text, "\nYou cannot perform this action: %s.\n", reasonOf(err))
	}
	var schema bytes.Buffer
	_ = json.Compact(&schema, entry.InputSchema) // it is JSON, or absent
	section("The payload must fit this JSON Schema:", schema.String())
	section("Help on the payload:", entry.Schema)

	text = fmt.Appendf(text, "\n%s", howToWrite(at))
	if payload, fits := form.example(at); fits {
		text = fmt.Appendf(text, " From the top of the tree, with values of your own:\n\n%s", shellBlock(c.writeAndCheck(at, payload)...))
	} else {
		text = append(text, " No example could be made for this schema. Correct this one, from the top of the tree:\n\n"...)
		text = append(text, skillgen.Block(shellWrite(payload, at.path))...)
	}
	return fmt.Appendf(text, "\n%s\n", c.howToCheck(at))
}

func howToWrite(at place) string {
	var text string
	switch entry := at.mount.entry; {
	case entry.Flush != Flush{}:
		return "Write text here. It is sent in batches, each of which is one action."
	case entry.WriteParams == WriteRaw:
		return "Write plain text here to perform the action."
	case entry.WriteParams == WriteBase64:
		return "Write any bytes here to perform the action, as in `cat FILE > PATH`. Do not encode them."
	default:
		text = "Write one JSON object here to perform the action."
	}
	if names := at.mount.pattern.Names(); len(names) > 0 {
		text += " The path gives " + skillgen.Code(strings.Join(names, ", ")) + "."
	}
	return text
}

func (c Client) writeAndCheck(at place, payload string) []string {
	commands := []string{shellWrite(payload, at.path)}
	switch {
	case at.mount.entry.showsResults():
		return append(commands, "cat "+shellPath(at.path))
	case !c.fs.config.NoSys:
		return append(commands, "cat "+shellPath(sysResult))
	}
	return commands
}

func (c Client) howToCheck(at place) string {
	entry := at.mount.entry
	sentences := []string{"If the action fails, so does the write. The shell does not report JSON that is left unfinished, which is not sent."}
	if payloadNoun(entry) != "JSON" {
		sentences[0] = "The shell does not report a failure of this action, so always check."
	}
	if entry.showsResults() {
		sentences = append(sentences, "Afterwards this file holds your result, or an object with `error` and `errno`.")
	}
	if !c.fs.config.NoSys {
		sentences = append(sentences, "`sys/result` has your last outcome, and `sys/error` the reason for your last failure.")
	}
	if c.mentionsHelp(at) {
		sentences = append(sentences, "This text stays in "+skillgen.Code(at.path[1:]+helpSuffix)+".")
	}
	return strings.Join(sentences, " ")
}

func (c Client) mentionsHelp(at place) bool {
	entry := at.mount.entry
	return entry.showsResults() && nameOf(entry.Path) == nameOf(at.path) && c.mayReadPath(at.table, at.path+helpSuffix)
}
