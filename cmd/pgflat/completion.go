package main

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// completeFiles lets the shell offer file names.
var completeFiles = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)

// completePaths makes the shell offer paths for the flags whose help says FILE or DIR, and no others.
func completePaths(root *cobra.Command) {
	root.CompletionOptions.SetDefaultShellCompDirective(cobra.ShellCompDirectiveNoFileComp)
	for _, cmd := range root.Commands() {
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			switch placeholder, _ := pflag.UnquoteUsage(flag); placeholder {
			case "FILE":
				_ = cmd.RegisterFlagCompletionFunc(flag.Name, completeFiles)
			case "DIR":
				_ = cmd.MarkFlagDirname(flag.Name)
			}
		})
	}
}

// addBuiltInCommands adds cobra's help and completion commands now, to give them examples.
func addBuiltInCommands(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for _, c := range []struct {
		path    []string
		example string
	}{
		{[]string{"help"}, "pgflat help run"},
		{[]string{"completion"}, "source <(pgflat completion bash)"},
		{[]string{"completion", "bash"}, "source <(pgflat completion bash)"},
		{[]string{"completion", "zsh"}, "source <(pgflat completion zsh)"},
		{[]string{"completion", "fish"}, "pgflat completion fish | source"},
		{[]string{"completion", "powershell"}, "pgflat completion powershell | Out-String | Invoke-Expression"},
	} {
		cmd, _, _ := root.Find(c.path)
		cmd.Example = "  " + c.example
	}
}
