package providerhttp

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var reports = map[string]bool{
	`{"error":"x"}`: true, "\uFEFF\r\n {\"error\": true}": true, `{"\u0065rror":{"code":1}}`: true,
	`{"ok":1,"error":[0]}`: true, `{"error":1e999}`: true, `{"error":"x","error":null}`: true, `{"error":"x", oops`: true,
	`{"took":NaN,"error":"x"}`: true, `{"a":"}\\","error":NaN}`: true,

	``: false, `error`: false, `{}`: false, `["error"]`: false, `{"Error":"x"}`: false, `{"a":"error"}`: false,
	`{"data":{"error":"x"}}`: false, `{"error":null}`: false, `{"error":""}`: false, `{"error":false}`: false,
	`{"a":"\",\"error\":1"}`: false, `{} {"error":1}`: false, `{"error`: false,
	`{"error":0}`: false, `{"error":{ }}`: false, `{"error":[]}`: false,
}

func TestWhatCountsAsAReportedError(t *testing.T) {
	for body, want := range reports {
		assert.Equal(t, want, reportedError([]byte(body), "error") != nil, body)
	}
	assert.NotNil(t, reportedError([]byte(`{"a\/\u9519":1}`), "a/错"))
	long := `{"data":"` + strings.Repeat("x", maxQuote) + `","error":"late"}`
	assert.Equal(t, `"late"`, string(reportedError([]byte(long), "error")))
}

func FuzzReportedError(f *testing.F) {
	for body := range reports {
		f.Add([]byte(body))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		report := reportedError(body, "error")
		var members map[string]json.RawMessage
		if json.Unmarshal(body, &members) != nil {
			return
		}
		if value, ok := members["error"]; !ok {
			require.Nil(t, report)
		} else if !isEmpty(value) {
			require.NotNil(t, report)
		}
	})
}
