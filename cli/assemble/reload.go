package assemble

import (
	"context"
	"errors"

	"github.com/skills-fs/skills-fs/cli/config"
	"github.com/skills-fs/skills-fs/vfs"
)

var errClosed = errors.New("the filesystem has been shut down")

// Reload reads the configuration again and replaces the tree, at once or not at
// all. It reopens the audit log, closes the providers that are no longer used,
// and brings written skills up to date. It returns the keys whose new values need
// a restart, and until then keep their old ones.
func (in *Instance) Reload(ctx context.Context) (needRestart []string, err error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.reload(ctx, in.loader)
}

// Replace is [Instance.Reload] with a new configuration held in memory, which
// later reloads read too. Its relative paths start where the first one's did.
func (in *Instance) Replace(ctx context.Context, data []byte) (needRestart []string, err error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.reload(ctx, in.loader.withData(data))
}

func (in *Instance) reload(ctx context.Context, from loader) ([]string, error) {
	if in.closed {
		return nil, errClosed
	}
	old := in.config
	next, err := from.load(old)
	if err != nil {
		return nil, err
	}
	if err := in.serve(ctx, next); err != nil {
		return nil, errors.Join(err, next.CloseUnused(old))
	}
	in.config, in.loader = next, from
	if err := old.CloseUnused(next); err != nil {
		in.log.Warn("a provider that is no longer used did not close", "error", err)
	}
	in.updateSkills(ctx)
	return in.fixed.changedIn(fixedSettingsOf(next)), nil
}

// fixedSettings are those that a reload cannot change.
type fixedSettings struct {
	fs             vfs.Config
	webSocketBatch int
	skillsRoot     string
}

func fixedSettingsOf(c *config.Config) fixedSettings {
	return fixedSettings{c.FS, c.WebSocketBatch, c.SkillsRoot}
}

func (a fixedSettings) changedIn(b fixedSettings) (keys []string) {
	for _, setting := range []struct {
		key     string
		changed bool
	}{
		{"defaultUID", a.fs.DefaultUID != b.fs.DefaultUID},
		{"defaultGID", a.fs.DefaultGID != b.fs.DefaultGID},
		{"maxOpenHandles", a.fs.MaxOpenHandles != b.fs.MaxOpenHandles},
		{"lockTimeout", a.fs.LockTimeout != b.fs.LockTimeout},
		{"serialQueue", a.fs.SerialQueue != b.fs.SerialQueue},
		{"limits", a.fs.Limits != b.fs.Limits || a.webSocketBatch != b.webSocketBatch},
		{"cluster", a.fs.Cluster != b.fs.Cluster},
		{"skillsRoot", a.skillsRoot != b.skillsRoot},
	} {
		if setting.changed {
			keys = append(keys, setting.key)
		}
	}
	return keys
}
