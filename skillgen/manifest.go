package skillgen

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
)

const (
	// reservedPrefix starts the name of the manifest and of temporary files.
	reservedPrefix  = ".skills-fs"
	manifestName    = reservedPrefix + ".json"
	tempPrefix      = reservedPrefix + ".tmp-"
	manifestVersion = 1
)

// manifest records which files of one skill folder are ours.
type manifest struct {
	Version int    `json:"version"`
	Owner   string `json:"owner"`
	Skill   string `json:"skill"`
	// Files has the SHA-256 of each file as we wrote it. While a file is being
	// replaced it has two, so that the file is ours wherever a crash falls.
	Files map[string][]string `json:"files"`
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// readManifest fails with [fs.ErrNotExist] if the folder has none.
func readManifest(dir *os.Root) (manifest, error) {
	var m manifest
	info, err := dir.Lstat(manifestName)
	if err != nil {
		return m, err
	}
	if !info.Mode().IsRegular() {
		return m, errors.New(manifestName + " is not a regular file")
	}
	data, err := dir.ReadFile(manifestName)
	if err != nil {
		return m, err
	}
	err = json.Unmarshal(data, &m)
	if m.Version > manifestVersion {
		return m, fmt.Errorf("%s has format %d, which needs a newer release", manifestName, m.Version)
	}
	if err != nil || m.Version != manifestVersion || m.Files == nil {
		return m, errors.New(manifestName + " is damaged")
	}
	for name := range m.Files {
		if !validFileName(name) {
			return m, fmt.Errorf("%s names the file %q: %w", manifestName, name, fs.ErrInvalid)
		}
	}
	return m, nil
}
