package main

import "github.com/spf13/cobra"

// addBuiltInCommands adds cobra's help and completion commands now, to give them examples.
func addBuiltInCommands(root *cobra.Command) {
	// Only the flags and arguments that are marked as paths complete to file names.
	root.CompletionOptions.SetDefaultShellCompDirective(cobra.ShellCompDirectiveNoFileComp)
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
