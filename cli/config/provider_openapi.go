package config

import (
	"context"
	"errors"

	provideropenapi "github.com/skills-fs/skills-fs/provider-openapi"
	"github.com/skills-fs/skills-fs/vfs"
)

// openAPIConfig holds its provider's Config by a pointer, so that build can drop
// ReadFile and with it the loader. Since no function equals another, each reload
// reads the document anew.
type openAPIConfig struct{ shared *provideropenapi.Config }

func (c *openAPIConfig) config() *provideropenapi.Config {
	if c.shared == nil {
		c.shared = &provideropenapi.Config{}
	}
	return c.shared
}

var _ Mounter = (*provideropenapi.Provider)(nil)

func init() { providerTypes = append(providerTypes, openAPIProvider) }

var openAPIProvider = providerType[openAPIConfig]{
	bringsMounts: true,
	keys: append([]key[openAPIConfig]{
		{name: "openapi", doc: "The file or the URL of an OpenAPI 3.0 or 3.1 document.", schema: filled.schema, read: readOpenAPI},
		field("baseUrl", "Where the service is. Default: the document's first server.", endpoint,
			func(c *openAPIConfig) *string { return &c.config().HTTP.URL }),
		field("include", "Patterns of the operations to mount. Default: all.", selection,
			func(c *openAPIConfig) *[]string { return &c.config().Include }),
		field("exclude", "Patterns of the operations to leave out.", selection,
			func(c *openAPIConfig) *[]string { return &c.config().Exclude }),
	}, keysLikeURL(func(c *openAPIConfig) *urlConfig { return &c.config().HTTP }, "headers", "timeout", "retry", "breaker", "errorKey")...),
	build: func(c openAPIConfig) (vfs.Provider, error) {
		defer func() { c.shared.ReadFile = nil }()
		return provideropenapi.New(context.Background(), *c.shared)
	},
	direct: &directOpenAPI,
}

func readOpenAPI(c *openAPIConfig, v value) bool {
	text, ok := filled.read(v)
	if ok && !isURL(text) {
		text, ok = v.absolute(text)
	}
	c.config().Document = text
	c.config().ReadFile = func(path string) ([]byte, error) {
		if !v.dependOn(path) {
			return nil, errors.New("its path is refused")
		}
		info, err := statFile(path)
		if err != nil {
			return nil, err
		}
		data, err := readAtMost(path, info, v.source.loader.fileLimit)
		if errors.Is(err, errTooLarge) {
			err = errors.New(`it is too large; raise "file" in "limits"`)
		}
		return data, err
	}
	return ok
}
