package config

import (
	"slices"
	"testing"

	"github.com/skills-fs/skills-fs/vfs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAddingAProviderTypeIsOneDeclaration(t *testing.T) {
	known := providerTypes
	t.Cleanup(func() { providerTypes = known })
	var built []string
	providerTypes = append(slices.Clone(known), providerType[string]{
		keys: []key[string]{field("channel", "Where to ask.", word, func(s *string) *string { return s })},
		build: func(channel string) (vfs.Provider, error) {
			built = append(built, channel)
			return &closeCounter{}, nil
		},
	})

	c, err := parse(inProvider(`"channel": "chat"`))
	require.NoError(t, err)
	assert.Equal(t, []string{"chat"}, built)
	assert.IsType(t, &closeCounter{}, c.Tree.Providers["p"])
	assert.Len(t, providerSchema()["oneOf"], len(known)+1)
	_, err = parse(inProvider(`"chanenl": "chat"`))
	requireProblems(t, err, `did you mean "channel"?`)
}
