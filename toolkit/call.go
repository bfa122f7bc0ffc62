package toolkit

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"
)

// Tool describes a tool to a model or a protocol.
type Tool struct {
	Name, Description string
	// InputSchema is a JSON Schema of an object. It must not be changed.
	InputSchema json.RawMessage
	Effect      Effect

	schema *jsonschema.Resolved
	run    func(context.Context, *Toolkit, []byte) (Result, error)
}

// Effect is the most that a tool can do.
type Effect int

// The effects.
const (
	Looks   Effect = iota // changes nothing
	Adds                  // destroys nothing, and may be repeated
	Changes               // may replace, remove or take
)

var tools = sync.OnceValue(func() []Tool {
	return []Tool{
		define("read", Changes, (*Toolkit).Read, "Read a file; lines count from 1. Changes nothing, except that it takes a stream's records (NAME.peek does not)."),
		define("write", Changes, (*Toolkit).Write, "Write a file, making parents. On an action file, performs the action and returns its result."),
		define("edit", Changes, (*Toolkit).Edit, "Replace old with new in a stored file. Several matches need all."),
		define("ls", Looks, (*Toolkit).Ls, "List a folder."),
		define("rm", Changes, (*Toolkit).Rm, "Remove a file or folder."),
		define("mkdir", Adds, (*Toolkit).Mkdir, "Make a folder and its parents."),
		define("mv", Changes, (*Toolkit).Mv, "Move to a new path."),
		define("cp", Changes, (*Toolkit).Cp, "Copy to a new path."),
		define("stat", Looks, (*Toolkit).Stat, "Describe a path."),
		define("search", Looks, (*Toolkit).Search, "Find lines in text files; skips .git and node_modules."),
		define("shell", Changes, (*Toolkit).Shell, "Run bash (cat, grep, jq, echo >, ...). A slow command goes on as a job. timeout is in seconds."),
		define("status", Looks, (*Toolkit).Status, "Show a job."),
		define("abort", Changes, (*Toolkit).Abort, "End a job."),
		define("wait", Looks, (*Toolkit).Wait, "Wait for a job, up to timeout seconds."),
	}
})

// Tools describes the tools. The list does not depend on the tree.
func Tools() []Tool { return slices.Clone(tools()) }

func define[In any, Out Result](name string, effect Effect, method func(*Toolkit, context.Context, In) (Out, error), description string) Tool {
	schema := must(jsonschema.For[In](nil))
	schema.Properties["json"] = &jsonschema.Schema{Type: "boolean"}
	return Tool{
		Name: name, Description: description, Effect: effect,
		InputSchema: must(json.Marshal(schema)), schema: must(schema.Resolve(nil)),
		run: func(ctx context.Context, t *Toolkit, args []byte) (Result, error) {
			var in In
			if err := json.Unmarshal(args, &in); err != nil {
				return nil, errorf(InvalidInput, "%s: %w", name, err)
			}
			return method(t, ctx, in)
		},
	}
}

// must is for what only a mistake in this package can fail.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Reply is the outcome of [Toolkit.Call].
type Reply struct {
	Result Result
	// Text is the result as plain text, or as JSON if "json" was true.
	Text string
	// Failed is whether the result is a job that failed, timed out, or was aborted
	// other than by this call.
	Failed bool
}

// Call runs a tool by name. args is a JSON object that must fit the tool's schema:
// the members of its input type, and "json". Any error is an [*Error].
func (t *Toolkit) Call(ctx context.Context, name string, args json.RawMessage) (Reply, error) {
	i := slices.IndexFunc(tools(), func(tool Tool) bool { return tool.Name == name })
	if i < 0 {
		return Reply{}, errorf(InvalidInput, "there is no tool %q", name)
	}
	tool := &tools()[i]
	if len(args) == 0 {
		args = []byte("{}")
	}
	members := map[string]any{}
	err := json.Unmarshal(args, &members)
	if err == nil {
		err = tool.schema.Validate(members)
	}
	if err != nil {
		return Reply{}, errorf(InvalidInput, "%s takes %s: %w", name, strings.Join(tool.schema.Schema().PropertyOrder, ", "), err)
	}
	result, err := tool.run(ctx, t, args)
	if err != nil {
		return Reply{}, err
	}
	reply := Reply{Result: result}
	if job, ok := result.(Job); ok {
		reply.Failed = name != "abort" && job.Status != Running && job.Status != Completed
	}
	if members["json"] != true {
		reply.Text = result.Text()
		return reply, nil
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err = encoder.Encode(result)
	reply.Text = strings.TrimSuffix(text.String(), "\n")
	return reply, coded(err)
}
