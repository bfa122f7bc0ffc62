package mcp

import (
	"context"
	"errors"
	"io/fs"
	"net/url"
	"path"
	"strings"
	"unicode/utf8"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skills-fs/skills-fs/vfs"
)

const skillsDir = "/skills/"

// withSkills answers for resources from the tree as the session sees it now, so
// that profiles and reloads need nothing more.
func (n *session) withSkills(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, req sdk.Request) (sdk.Result, error) {
		switch req := req.(type) {
		case *sdk.ListResourcesRequest:
			result, err := next(ctx, method, req)
			if list, ok := result.(*sdk.ListResourcesResult); ok && err == nil {
				list.CacheScope = "private"
				list.Resources, err = n.listSkills(ctx, skillsDir, []*sdk.Resource{})
			}
			return result, err
		case *sdk.ReadResourceRequest:
			return n.readSkill(ctx, req.Params.URI)
		}
		return next(ctx, method, req)
	}
}

// ofSkill tells a skill's own files from whatever else is mounted among them.
func ofSkill(info vfs.Info) bool { return info.Kind == vfs.KindBlob || info.Kind == vfs.KindRendered }

func (n *session) listSkills(ctx context.Context, dir string, list []*sdk.Resource) ([]*sdk.Resource, error) {
	client := n.tools.Client()
	if info, err := client.Lstat(ctx, path.Clean(dir)); errors.Is(err, fs.ErrNotExist) || err == nil && info.Kind != vfs.KindDir {
		return list, nil
	}
	entries, err := client.ReadDir(ctx, dir)
	for _, e := range entries {
		at := path.Join(dir, e.Name)
		name := strings.TrimPrefix(at, skillsDir)
		if e.IsDir() {
			if list, err = n.listSkills(ctx, at, list); err != nil {
				break
			}
		} else if skill, file, ok := strings.Cut(name, "/"); ok && ofSkill(e.Info()) {
			uri := url.URL{Scheme: "skill", Host: skill, Path: "/" + file}
			list = append(list, &sdk.Resource{URI: uri.String(), Name: name, MIMEType: mimeType(at)})
		}
	}
	return list, err
}

func (n *session) readSkill(ctx context.Context, address string) (sdk.Result, error) {
	uri, err := url.Parse(address)
	if err != nil || uri.Scheme != "skill" || !fs.ValidPath(uri.Host+uri.Path) {
		return nil, sdk.ResourceNotFoundError(address)
	}
	at, client := skillsDir+uri.Host+uri.Path, n.tools.Client()
	if info, err := client.Lstat(ctx, at); err != nil || !ofSkill(info) {
		return nil, sdk.ResourceNotFoundError(address)
	}
	data, err := client.View(ctx, at)
	if err != nil {
		return nil, err
	}
	contents := &sdk.ResourceContents{URI: address, MIMEType: mimeType(at), Blob: data}
	if utf8.Valid(data) {
		contents.Text, contents.Blob = string(data), nil
	}
	result := &sdk.ReadResourceResult{Contents: []*sdk.ResourceContents{contents}}
	result.CacheScope = "private"
	return result, nil
}

func mimeType(name string) string {
	if path.Ext(name) == ".md" {
		return "text/markdown"
	}
	return ""
}
