//go:build linux

package faults

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

type arguments = map[string]any

// useTool gives the text of a tool's result.
type useTool func(name string, with arguments) (string, error)

// overMCP makes a client that has a session of its own for each try.
func overMCP(try func(use useTool, id int64) outcome) client {
	return func(ctx context.Context, d *daemon, id int64) outcome {
		transport := &sdk.StreamableClientTransport{Endpoint: *d.url.Load() + "/mcp", HTTPClient: web, MaxRetries: -1, DisableStandaloneSSE: true}
		session, err := sdk.NewClient(&sdk.Implementation{Name: "faults"}, nil).Connect(ctx, transport, nil)
		if err != nil {
			return unsent
		}
		defer session.Close()
		return try(func(name string, with arguments) (string, error) {
			result, err := session.CallTool(ctx, &sdk.CallToolParams{Name: name, Arguments: with})
			if err != nil {
				return "", err
			}
			text := result.Content[0].(*sdk.TextContent).Text
			if result.IsError {
				return "", errors.New(text)
			}
			return text, nil
		}, id)
	}
}

var toolWrite = overMCP(func(use useTool, id int64) outcome {
	_, err := use("write", arguments{"path": "/app/send", "content": object(id)})
	return wrote(err)
})

var toolScript = overMCP(func(use useTool, id int64) outcome {
	reply, err := use("shell", arguments{"command": fmt.Sprintf("echo '%s' > /app/raw", text(id)), "json": true})
	var job struct{ Status string }
	if err == nil && (json.Unmarshal([]byte(reply), &job) != nil || job.Status != "COMPLETED") {
		return unknown // it has gone on in the background
	}
	return wrote(err)
})

var toolRead = overMCP(func(use useTool, _ int64) outcome {
	_, _ = use("search", arguments{"query": "end", "path": "/app"})
	reply, err := use("read", arguments{"path": "/app/data", "json": true})
	var file struct {
		Content   string
		Truncated bool
	}
	if err == nil && json.Unmarshal([]byte(reply), &file) == nil && file.Truncated {
		return unsent
	}
	return read([]byte(file.Content), err)
})

// abortedScript ends its session while a job has written half a payload.
var abortedScript = overMCP(func(use useTool, id int64) outcome {
	script := fmt.Sprintf("{ printf %%s '%s'; sleep 100; } > /app/raw", text(id)[:len(text(id))/2])
	_, _ = use("shell", arguments{"command": script, "background": true})
	_, _ = use("stat", arguments{"path": "/app/raw"}) // which gives the job time to write
	return unsent
})
