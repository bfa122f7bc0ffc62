package command

import (
	"context"
	"embed"
	"strings"
	"text/template"

	"github.com/spf13/pflag"
)

//go:embed completion/*
var completionScripts embed.FS

func completionCommand() command {
	return command{
		name: "completion", synopsis: "bash|zsh|fish", takesArgs: true,
		summary: "Print a script that completes commands and flags",
		examples: []string{
			"completion bash > ~/.local/share/bash-completion/completions/skills-fs",
			`completion zsh > "${fpath[1]}/_skills-fs"`,
			"completion fish > ~/.config/fish/completions/skills-fs.fish",
		},
		declare: func(*pflag.FlagSet) action { return printCompletion },
	}
}

// completable is a command as the scripts' templates see it.
type completable struct {
	Name, Summary string
	Words         string // what may follow the name
	Flags         []completableFlag
}

type completableFlag struct {
	Name, Usage string
	Kind        string // of its value; empty if it takes none
}

func printCompletion(_ context.Context, call invocation) error {
	scripts, err := template.New("").Funcs(template.FuncMap{
		// Descriptions stand in single quotes, and for zsh in brackets and before a colon.
		"plain": strings.NewReplacer("'", "", "[", "(", "]", ")", ":", "").Replace,
	}).ParseFS(completionScripts, "completion/*")
	if err != nil {
		return err
	}
	if len(call.args) != 1 || scripts.Lookup(call.args[0]+".tmpl") == nil {
		return usagef("name a shell: bash, zsh or fish")
	}
	return scripts.ExecuteTemplate(call.Out, call.args[0]+".tmpl", completables())
}

func completables() (all []completable) {
	var names []string
	for _, c := range commands() {
		names = append(names, strings.Fields(c.name)[0])
	}
	words := map[string]string{"completion": "bash zsh fish", "help": strings.Join(names, " ")}
	for _, c := range commands() {
		name, second, _ := strings.Cut(c.name, " ")
		entry := completable{Name: name, Summary: c.summary, Words: second + words[name]}
		flags, _ := c.flags()
		flags.VisitAll(func(f *pflag.Flag) {
			kind, usage := pflag.UnquoteUsage(f)
			entry.Flags = append(entry.Flags, completableFlag{f.Name, usage, kind})
		})
		all = append(all, entry)
	}
	return all
}
