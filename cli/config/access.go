package config

import "github.com/skills-fs/skills-fs/vfs"

var userObject = object[vfs.User]{noun: "a user", keys: []key[vfs.User]{
	field("name", "The name to sign in with.", identifier,
		func(u *vfs.User) *string { return &u.Name }).require(),
	field("password", `The password, which also serves as a Bearer token. Best given as "${VARIABLE}".`, notBlank(confidential),
		func(u *vfs.User) *string { return &u.Password }).require(),
	field("profile", "The profile that limits this user. Default: the whole tree.", identifier,
		func(u *vfs.User) *string { return &u.Profile }),
}}

var profileObject = object[vfs.Profile]{noun: "a profile", keys: []key[vfs.Profile]{
	field("read", "Globs of the paths that can be read.", listOf(identifier),
		func(p *vfs.Profile) *[]string { return &p.Read }),
	field("write", "Globs of the paths that can be written.", listOf(identifier),
		func(p *vfs.Profile) *[]string { return &p.Write }),
}}

// readAccess reads the users and the profiles.
func (l *loader) readAccess() {
	tree := &l.config.Tree
	for _, v := range l.users {
		var u vfs.User
		if e := userObject.read(&u, v); u.Name != "" {
			tree.Users, l.userEntries = append(tree.Users, u), append(l.userEntries, e)
		}
	}
	for _, profiles := range l.profiles {
		for name, v := range profiles.distinctMembers() {
			var p vfs.Profile
			e := profileObject.read(&p, v)
			if first, taken := l.profileEntries[name.key]; taken {
				name.failRepeat("profile", name.key, first.value)
				continue
			}
			tree.Profiles[name.key], l.profileEntries[name.key] = p, e
		}
	}
}
