// Package demo is what skills-fs serves when it is given no configuration: a
// small chat, kept in memory, that uses each common kind of mount.
//
// [Config] is an ordinary configuration. Its mounts name the provider
// [ProviderID], which [New] makes.
package demo

import (
	_ "embed"

	providerlocal "github.com/skills-fs/skills-fs/provider-local"
)

// ProviderID is the id by which [Config] knows the provider of [New].
const ProviderID = "chat"

// Config is the text of the demo's configuration.
//
//go:embed demo.jsonc
var Config string

// New returns a chat with two channels, as a provider.
func New() *providerlocal.Provider {
	c, p := newChat(), providerlocal.New()
	providerlocal.Register(p, "list_channels", c.listChannels)
	providerlocal.Register(p, "list_channel", c.listChannel)
	providerlocal.Register(p, "create_channel", c.createChannel)
	providerlocal.Register(p, "messages", c.messages)
	providerlocal.Register(p, "send", c.send)
	providerlocal.Register(p, "say", c.say)
	providerlocal.Register(p, "status", c.status)
	p.HandleFeed("events", c.feed)
	return p
}
