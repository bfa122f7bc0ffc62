package vfs

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/skills-fs/skills-fs/radix"
	"github.com/skills-fs/skills-fs/skillgen"
)

const (
	guideName = "AGENTS.md"
	// helpSuffix names an unlisted file that says how to write to the file before
	// it. An action file says so itself only until it has a result to show.
	helpSuffix = ".help"

	// guideBudget keeps a guide, which an agent loads whole, under 4 KiB.
	guideBudget = 4000
	// smallTree is how many things below a folder its guide shows one by one.
	smallTree = 16
)

// guideIndex holds each folder that has an api file or a stream in it. It is
// built at the first listing of its table, so that no listing has to search.
type guideIndex struct {
	once    sync.Once
	folders radix.Table[*mount]
}

func (t *table) leadsToCalls(path string) bool {
	t.guides.once.Do(func() {
		edit, last := t.guides.folders.Edit(), ""
		for route := range t.routes.All() {
			entry := route.Value.entry
			if folder := dirOf(entry.Path); folder != last && (entry.Kind == KindAPI || entry.Kind == KindStream) {
				edit.Add(radix.MustParse(folder), nil)
				last = folder
			}
		}
		t.guides.folders = edit.Table()
	})
	cursor := t.guides.folders.Root()
	for name := range strings.SplitSeq(path, "/") {
		if name != "" {
			cursor = advance(&cursor, name, true)
		}
	}
	return cursor.Valid() && t.guides.folders.Len() > 0
}

// guided reports whether the folder at the cursor gets a generated AGENTS.md:
// those on the way from the root to an api file or a stream that the caller sees do.
func (c Client) guided(at place, cursor *radix.Cursor[*mount]) bool {
	if own := cursor.StepFixed(guideName); own.Valid() || at.mount.entry.NoAgents || at.stored != nil {
		return false
	}
	return at.table.leadsToCalls(at.path) &&
		(c.seesAllIn(at) || c.seesPath(join(at.path, guideName), false) && c.seesCalls(sight{place: at, below: *cursor}))
}

func (c Client) seesCalls(dir sight) bool {
	// A survey waits for nothing, so it needs no caller's context.
	return slices.ContainsFunc(c.sightsIn(context.Background(), dir), func(s sight) bool {
		return s.mount.entry.Kind == KindAPI || s.mount.entry.Kind == KindStream || s.isDir() && s.table.leadsToCalls(s.path) && c.seesCalls(s)
	})
}

// generates reports whether name, in the folder at the cursor, is a file of
// generated guidance.
func (c Client) generates(at place, cursor *radix.Cursor[*mount], name string) bool {
	file, isHelp := strings.CutSuffix(name, helpSuffix)
	if !isHelp {
		return name == guideName && c.guided(at, cursor)
	}
	own, subject := cursor.StepFixed(name), cursor.StepFixed(file)
	m, ok := subject.Value()
	return ok && m.entry.Kind == KindAPI && m.entry.Write != "" && !own.Valid() && at.stored == nil &&
		(!c.who.limited || c.seesPath(join(at.path, file), false))
}

// explained returns the file that a place is the generated help of, if it is. A
// profile shows the two together.
func (at place) explained() (file string, ok bool) {
	if at.mount != at.table.guide {
		return "", false
	}
	return strings.CutSuffix(at.path, helpSuffix)
}

// renderGuide makes each file for which [Client.generates] holds.
func renderGuide(ctx context.Context, reader Client, path string) ([]byte, error) {
	t := reader.fs.table.Load()
	if file, isHelp := strings.CutSuffix(path, helpSuffix); isHelp {
		at := t.sight(file).place
		if at.mount == nil || at.mount.entry.Kind != KindAPI || !reader.sees(ctx, at) {
			return nil, errNotFound
		}
		return reader.usage(at), nil
	}
	dir := t.sight(dirOf(path))
	if dir.mount == nil {
		return nil, errNotFound
	}
	if err := reader.mayRead(dir.place); err != nil {
		return nil, err
	}
	return reader.folderGuide(ctx, dir), nil
}

func (c Client) folderGuide(ctx context.Context, dir sight) []byte {
	sights, whole := c.survey(ctx, dir, smallTree)
	if !whole {
		sights = c.sightsIn(ctx, dir)
	}
	text := fmt.Appendf(nil, "# %s\n\n", skillgen.Code(dir.path))
	if about := skillgen.Text(dir.mount.entry.Description, 400); about != "" {
		text = fmt.Appendf(text, "About: %s\n\n", about)
	}
	if dir.path == "/" {
		text = append(text, "This is the top of the tree. Commands start here.\n\n"...)
	} else {
		text = fmt.Appendf(text, "Commands start at the top of the tree, which is %s from here. Paths in the table start here.\n\n", skillgen.Code(relative(dir.path, "/")))
	}
	text = fmt.Appendf(text, "%s\n", c.instructions(sights, ""))
	const lastLine = 64 // the one that counts the rows left out
	return append(text, skillgen.Table(c.rows(ctx, dir.path, sights, !whole), guideBudget-lastLine-len(text))...)
}
