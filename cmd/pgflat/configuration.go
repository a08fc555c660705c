package main

import (
	"github.com/spf13/cobra"

	"github.com/pgflat/pgflat/exec"
	"github.com/pgflat/pgflat/exec/settings"
)

// configuration is what the flags ask of the server's settings.
type configuration struct {
	assignments []string
}

func (c *configuration) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringArrayVarP(&c.assignments, "set", "c", nil, "`NAME=VALUE` gives a setting its value for the server; may be repeated")
}

func (c *configuration) configure(engine *exec.Engine) error {
	var all []settings.Assignment
	for _, text := range c.assignments {
		a, err := settings.ParseOption(text)
		if err != nil {
			return err
		}
		all = append(all, a)
	}
	return engine.Configure(all...)
}
