//go:build linux

package bench

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
)

const (
	line, small, medium, large = 100, 1 << 10, 64 << 10, 1 << 20
	few, many                  = 10, 1000
	crowd                      = 32
	needle                     = "a needle"
)

func blob(size int) string      { return fmt.Sprint("/blobs/", size) }
func payload(size int) string   { return fmt.Sprint("/payloads/", size) }
func entry(i int) string        { return fmt.Sprintf("entry-%04d", i) }
func lastWords(size int) string { return fmt.Sprintf("the end of %x.", size) }

// document is JSON lines, which have more to escape than prose has.
func document(size int) (text []byte) {
	for i := 0; len(text) < size-line; i++ {
		text = fmt.Appendf(text, "{\"id\": %d, \"title\": \"Résumé of meeting %d, with what was agreed\"}\n", i*7919, i)
	}
	return fmt.Appendf(text, "%*s\n", size-len(text)-1, lastWords(size))
}

const payloadEnd = `"whole":true}`

// object is one line of JSON, of about size bytes.
func object(size int) []byte {
	text := []byte(`{"channel":"general","text":"The build has passed, and the release can go out.","items":[`)
	for i := 0; len(text) < size-line; i++ {
		text = fmt.Appendf(text, `{"id":%d,"title":"Résumé of \"meeting\" %d"},`, i*7919, i)
	}
	return append(text, `0],`+payloadEnd+"\n"...)
}

// fixtures are the files by their paths, the same in every process and run. The
// peers get them as a folder on tmpfs.
var fixtures = sync.OnceValue(func() map[string][]byte {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(words ...string) string { return words[random.IntN(len(words))] }
	log := func(size int) (text []byte) {
		for len(text) < size {
			text = fmt.Appendf(text, "2026-03-%02dT%02d:%02d:%02dZ %s %s /api/v1/%s/%d status=%d took=%dms\n",
				1+random.IntN(28), random.IntN(24), random.IntN(60), random.IntN(60), pick("INFO", "INFO", "INFO", "DEBUG", "WARN", "ERROR"),
				pick("auth", "billing", "search", "mail"), pick("users", "orders", "items"), random.IntN(500), 200+random.IntN(304), random.IntN(2000))
		}
		return text
	}
	files := map[string][]byte{"/work/app.log": log(4 << 20), payload(line): object(line), payload(large): object(large)}
	for _, size := range []int{line, small, medium, large} {
		files[blob(size)] = document(size)
		files[fmt.Sprint("/host/", size)] = files[blob(size)]
	}
	for _, n := range []int{few, many} {
		for i := range n {
			files[fmt.Sprintf("/lists/%d/%s", n, entry(i))], files["/host/list/"+entry(i)] = nil, nil
			text := log(2 << 10)
			if i%10 == 9 {
				text = append(text, needle+"\n"...)
			}
			files[fmt.Sprintf("/work/%d/%s", n, entry(i))] = text
		}
	}
	for caller := range crowd {
		files[fmt.Sprint("/work/scratch/", caller)] = nil
	}
	users := make([]string, 10_000)
	for i := range users {
		users[i] = fmt.Sprintf(`{"id":%d,"name":"user%d","active":%s,"score":%d,"tags":["%s","b"],"home":{"city":"%s"}}`,
			i, random.IntN(1e6), pick("true", "false"), random.IntN(100), pick("x", "y"), pick("Oslo", "Lima"))
	}
	files["/work/users.json"] = []byte("[" + strings.Join(users, ",\n") + "]")
	return files
})
