package vfs

import (
	"context"
	"encoding/json"
	"io/fs"
	"time"

	"github.com/skills-fs/skills-fs/vfs/storage"
)

// Kind is what a mount is.
type Kind string

// The kinds of mount.
const (
	KindBlob       Kind = "blob"        // static, read-only bytes
	KindAPI        Kind = "api"         // provider actions
	KindDir        Kind = "dir"         // a fixed folder
	KindDynamicDir Kind = "dynamic_dir" // a folder that a provider lists
	KindLink       Kind = "link"        // a symbolic link
	KindStream     Kind = "stream"      // a bounded FIFO of lines
	KindMemory     Kind = "memory"      // a writable scratch tree
	KindHostDir    Kind = "hostdir"     // a folder of the host
	KindBackend    Kind = "backend"     // a tree in custom storage
	KindRendered   Kind = "rendered"    // a read-only file made for each reader
)

// WriteParams is how the payload of an api file becomes parameters.
type WriteParams string

// The forms of a payload.
const (
	WriteJSON   WriteParams = "json"   // each JSON object is an action; the default
	WriteRaw    WriteParams = "raw"    // the trimmed text is _payload
	WriteBase64 WriteParams = "base64" // any bytes are _payload_base64
)

// Backpressure is what a write to a full stream does.
type Backpressure string

// The backpressure modes.
const (
	BackpressureBlock Backpressure = "block" // wait for room; the default
	BackpressureDrop  Backpressure = "drop"  // discard the oldest records
	BackpressureError Backpressure = "error" // fail with ENOSPC
)

// Flush turns a raw file into a log: what is written to one open file is sent
// as soon as any trigger that is set fires, and the rest when it is closed.
type Flush struct {
	Bytes   int           // this much is waiting
	Delay   time.Duration // the oldest waiting byte is this old
	Newline bool          // a line is complete
}

// MountEntry describes one mount. Path and Kind are required; the other fields
// apply to the kinds named beside them. The filesystem keeps the slices, so do
// not change them afterwards.
type MountEntry struct {
	// Path is absolute. A segment ":name" or "{name}" is a parameter.
	Path string
	Kind Kind
	// Mode holds the permission bits; zero picks the kind's default.
	Mode        fs.FileMode
	Description string

	BlobData []byte // blob
	Link     string // link: absolute in this tree, or relative to the link's folder

	Provider string        // api, dynamic_dir, stream: the provider's id
	Read     string        // api, dynamic_dir, stream: the action that reads, lists or feeds
	CacheTTL time.Duration // api, dynamic_dir: how long a read is reused; zero for never
	Timeout  time.Duration // api, dynamic_dir: the deadline of one call

	Write       string          // api: the action that a write performs
	WriteParams WriteParams     // api
	Schema      string          // api: free-form help on the payload
	InputSchema json.RawMessage // api: a JSON Schema that each JSON payload must pass
	Flush       Flush           // api
	Writeback   bool            // api: after a write, reading gives its result
	Serial      bool            // api: calls queue, see Config.SerialQueue

	NoAgents bool // dir, dynamic_dir: generate no AGENTS.md here

	Shared       bool         // stream: it is one on all hosts of Config.Cluster
	Capacity     int64        // stream (1 MiB), memory (256 MiB): bytes
	Backpressure Backpressure // stream

	Root     string          // hostdir: the folder on the host
	Backend  storage.Backend // backend
	ReadOnly bool            // hostdir, backend

	// Render makes the content of a rendered file each time it is opened. It
	// gets the reader's own view of the tree, and the path that was opened.
	Render func(ctx context.Context, reader Client, path string) ([]byte, error)
}

// Tree is everything that [FileSystem.Reload] replaces at once.
type Tree struct {
	Providers map[string]Provider
	Mounts    []MountEntry
	Users     []User
	Profiles  map[string]Profile
}

// User is someone who signs in over the network.
type User struct {
	Name     string
	Password string // also serves as a bearer token
	Profile  string // empty for the whole tree
}

// Profile limits a caller to some paths; the rest do not exist for it. In a
// glob, "*", "?" and "[...]" match within a segment and "**" matches any
// number of segments, so "/chat/**" is that folder and all in it.
type Profile struct {
	Read  []string
	Write []string
}

// Problem is something wrong with a [Tree].
type Problem struct {
	// Section is "mounts", "users" or "profiles".
	Section string
	// Index is the place of the mount or the user in its list.
	Index int
	// Name is the mount's path, or the user's or the profile's name.
	Name string
	// Key is the field at fault as a configuration file spells it, such as
	// "writeParams"; empty if it is the whole entry.
	Key string
	// Message gives the cause and the remedy.
	Message string
	// Warning marks a problem that does not stop the tree from loading.
	Warning bool
}
