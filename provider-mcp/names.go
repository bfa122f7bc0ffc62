package providermcp

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	resourcesFolder  = "resources"
	promptsFolder    = "prompts"
	instructionsFile = "INSTRUCTIONS.md"
	// contentFile holds a resource whose own path is needed as a folder.
	contentFile = "_content"

	helpSuffix = ".help"
	maxName    = 255 - len(helpSuffix)
)

// ownedByRoot are names that the top of a tree has other uses for.
var ownedByRoot = map[string]bool{"sys": true, "skills": true, "SKILL.md": true}

// fileName spells a name, which is not empty, so that a file can have it:
// percent-encoded where it must be, and else as it is. It depends on no other
// name, so a change of the list never points a file at another tool.
func fileName(name string) string {
	var out strings.Builder
	for i := 0; i < len(name); {
		r, size := utf8.DecodeRuneInString(name[i:])
		plain := r != '/' && r != '%' && r != utf8.RuneError && unicode.IsGraphic(r)
		// These would be hidden, a parameter, an option, or another file's help.
		if plain && (i > 0 || !strings.ContainsRune(".:{-", r)) && name[i:] != helpSuffix {
			out.WriteRune(r)
		} else {
			for _, b := range []byte(name[i : i+size]) {
				fmt.Fprintf(&out, "%%%02X", b)
			}
		}
		i += size
	}
	switch text := out.String(); {
	case text == "AGENTS.md" || text == contentFile:
		return escapeFirst(text)
	case len(text) > maxName:
		sum := sha256.Sum256([]byte(name))
		return fmt.Sprintf("%s%%~%x", strings.ToValidUTF8(text[:maxName-18], ""), sum[:8])
	default:
		return text
	}
}

func toolFileName(name string) string {
	if name == resourcesFolder || name == promptsFolder || name == instructionsFile {
		return escapeFirst(name)
	}
	return fileName(name)
}

func escapeFirst(name string) string { return fmt.Sprintf("%%%02X%s", name[0], name[1:]) }
