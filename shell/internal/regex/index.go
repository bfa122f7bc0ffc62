package regex

import (
	"bytes"
	"strings"
)

// index is [bytes.Index] for long texts. It looks for the needle's rarest byte,
// where the library looks for its first, which in a word is mostly a common one.
func index(text, needle []byte) int {
	const common = " etaoinsrhldcu0123456789mfpgwyb.,-:/_=\"v"
	if len(needle) < 2 || len(text) < 256 {
		return bytes.Index(text, needle)
	}
	rare, rank := 0, -1
	for i, c := range needle {
		r := strings.IndexByte(common, c)
		if r < 0 {
			rare = i
			break
		}
		if r > rank {
			rare, rank = i, r
		}
	}
	for at, misses := 0, 0; at+len(needle) <= len(text); at++ {
		if misses++; misses > 8+at/32 { // the byte is not rare in this text
			if i := bytes.Index(text[at:], needle); i >= 0 {
				return at + i
			}
			break
		}
		i := bytes.IndexByte(text[at+rare:], needle[rare])
		if i < 0 {
			break
		}
		if at += i; bytes.HasPrefix(text[at:], needle) {
			return at
		}
	}
	return -1
}
