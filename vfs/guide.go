package vfs

import (
	"context"
	"fmt"

	"github.com/skills-fs/skills-fs/radix"
)

const guideName = "AGENTS.md"

// guided reports whether the folder at the cursor gets a generated AGENTS.md.
func (at place) guided(cursor *radix.Cursor[*mount]) bool {
	if own := cursor.StepFixed(guideName); own.Valid() || at.mount.entry.NoAgents || at.stored != nil {
		return false
	}
	isAPI := func(child radix.Cursor[*mount]) bool {
		m, ok := child.Value()
		return ok && m.entry.Kind == KindAPI
	}
	for name := range cursor.Children() {
		if isAPI(cursor.StepFixed(name)) {
			return true
		}
	}
	return isAPI(cursor.StepParam())
}

func renderGuide(ctx context.Context, reader Client, path string) (text []byte, err error) {
	dir, err := reader.resolve(ctx, dirOf(path), true)
	if err != nil {
		return nil, err
	}
	cursor := dir.cursor()
	text = fmt.Appendf(text, "# %s\n\n", dir.path)
	for _, e := range reader.mountsIn(ctx, &dir, &cursor) {
		if e.Name != guideName && (!reader.who.limited || reader.shows(ctx, e.place())) {
			text = fmt.Appendf(text, "- %s: %s\n", e.Name, e.mount.entry.Description)
		}
	}
	return text, nil
}

// usage is what an action file reads as before its caller has used it.
func usage(at place) []byte {
	entry := at.mount.entry
	return fmt.Appendf(nil, "Write to this file to perform its action.\n%s\n%s\n", entry.Description, entry.Schema)
}
