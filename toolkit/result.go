package toolkit

import (
	"encoding/base64"
	"fmt"
	"strings"
	"unicode/utf8"
)

// Result is what a tool gives. Every result also marshals as JSON.
type Result interface {
	// Text is the result for a model to read. Remarks are in square brackets.
	Text() string
}

// Content is bytes as JSON can carry them.
type Content struct {
	Content string `json:"content"`
	// Encoding is "base64" if the bytes are not UTF-8, and otherwise empty.
	Encoding string `json:"encoding,omitempty"`
}

func contentOf(data string) Content {
	if utf8.ValidString(data) {
		return Content{Content: data}
	}
	return Content{Content: base64.StdEncoding.EncodeToString([]byte(data)), Encoding: "base64"}
}

func (c Content) text() string {
	if c.Encoding != "" {
		return "[not UTF-8, so in base64]\n" + c.Content
	}
	return c.Content
}

// Change is the result of rm, mkdir, mv and cp.
type Change struct {
	// Path is what was removed or made.
	Path string `json:"path"`
	// Done is "removed", "made", "moved" or "copied", or else "absent" or "exists"
	// where there was nothing to do.
	Done string `json:"done"`
	// Skipped counts the action files, streams and devices that cp left out.
	Skipped int `json:"skipped,omitempty"`
}

// Text says what was done.
func (c Change) Text() string {
	text := c.Done + ": " + c.Path
	if c.Skipped > 0 {
		return remark(text, "left out %d action files, streams or devices", c.Skipped)
	}
	return text
}

func remark(text, format string, args ...any) string {
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	return text + "[" + fmt.Sprintf(format, args...) + "]"
}

// head returns at most limit bytes of s, or its first character, and splits none.
func head(s string, limit int) (kept string, cut bool) {
	if len(s) <= limit {
		return s, false
	}
	end := limit
	for end > max(0, limit-utf8.UTFMax) && !utf8.RuneStart(s[end]) {
		end--
	}
	if end == 0 {
		_, end = utf8.DecodeRuneInString(s)
	}
	return s[:end], end < len(s)
}
