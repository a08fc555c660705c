package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEveryCommandHasAnExample(t *testing.T) {
	var check func(*cobra.Command)
	check = func(cmd *cobra.Command) {
		help, err := run(t, append(strings.Fields(cmd.CommandPath())[1:], "--help")...)
		require.NoError(t, err)
		assert.Regexp(t, `Examples:\n.*`+cmd.CommandPath(), help)
		for _, sub := range cmd.Commands() {
			check(sub)
		}
	}
	check(rootCommand())
}

func TestOnlyPathsCompleteToPaths(t *testing.T) {
	for line, want := range map[string]cobra.ShellCompDirective{
		"run --init ":       cobra.ShellCompDirectiveDefault,
		"run -- pytest ":    cobra.ShellCompDirectiveDefault,
		"serve --tls-cert ": cobra.ShellCompDirectiveDefault,
		"url --data ":       cobra.ShellCompDirectiveFilterDirs,
		"serve --listen ":   cobra.ShellCompDirectiveNoFileComp,
	} {
		offered, err := run(t, strings.Split(cobra.ShellCompRequestCmd+" "+line, " ")...)
		require.NoError(t, err)
		assert.Equal(t, fmt.Sprintf(":%d", want), offered, line)
	}
}
