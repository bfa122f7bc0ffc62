package provideropenapi

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	providerhttp "github.com/skills-fs/skills-fs/provider-http"
	"github.com/skills-fs/skills-fs/vfs"
)

// operation is one method of one path. It keeps little of the document.
type operation struct {
	name, method  string // "GET /pets/{id}", "get"
	summary, help string
	route         route
	params        []*parameter // all but those of the path
	body          body
	schema        json.RawMessage
	needsInput    bool
}

// exchange turns a payload, with the path's values among its members, into a request.
func (op *operation) exchange(payload []byte) (x providerhttp.Exchange, err error) {
	x = providerhttp.Exchange{
		Action: op.name, Method: strings.ToUpper(op.method), Intent: vfs.IntentWrite,
		Query: url.Values{}, Header: http.Header{"Accept": {"application/json, */*;q=0.8"}},
	}
	if op.method == "get" {
		x.Intent = vfs.IntentRead // it may be retried, even if a write asked for it
	}
	decoded, _ := decodeJSON(payload)
	input, ok := decoded.(object)
	if !ok {
		return x, errors.New("the payload is not a JSON object")
	}
	if x.Path, err = op.route.fill(input); err != nil {
		return x, err
	}
	for _, p := range op.params {
		switch value := input[p.key]; {
		case value == nil:
		case p.in == "query":
			err = p.addToQuery(x.Query, value)
		default:
			err = p.addToHeader(x.Header, value)
		}
		if err != nil {
			return x, err
		}
		delete(input, p.key)
	}

	content, hasBody := input[op.body.key]
	if hasBody = hasBody && op.body.key != ""; hasBody {
		delete(input, op.body.key)
	} else if op.body.kind != noBody && op.body.key == "" {
		content, hasBody, input = input, true, nil
	}
	if len(input) > 0 {
		return x, fmt.Errorf("%s takes no %.80q; the file's .help lists what it takes", op.name, keys(input)[0])
	}
	if hasBody {
		var mediaType string
		x.Body, mediaType, err = op.body.encode(content)
		x.Header.Set("Content-Type", mediaType)
	}
	return x, err
}
