package main

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/spf13/cobra"
)

// addDataFlag adds --data, whose default is PGDATA if that is set.
func addDataFlag(cmd *cobra.Command, folder *string) {
	cmd.Flags().StringVar(folder, "data", cmp.Or(os.Getenv("PGDATA"), defaultFolder), "`DIR` is the data folder; PGDATA sets the default")
}

// loadSecrets replaces each NAME_FILE in the environment by NAME, so that scripts see that too.
func loadSecrets() error {
	for _, name := range []string{"POSTGRES_USER", "POSTGRES_PASSWORD", "POSTGRES_DB", "POSTGRES_INITDB_ARGS"} {
		path := os.Getenv(name + "_FILE")
		if path == "" {
			continue
		}
		if os.Getenv(name) != "" {
			return fmt.Errorf("both %[1]s and %[1]s_FILE are set: choose one", name)
		}
		secret, err := os.ReadFile(path)
		if err == nil {
			err = cmp.Or(os.Setenv(name, strings.TrimRight(string(secret), "\r\n")), os.Unsetenv(name+"_FILE"))
		}
		if err != nil {
			return fmt.Errorf("%s_FILE: %w", name, err)
		}
	}
	return nil
}

var (
	// textOption matches the arguments of initdb that change results; the others tune or harden it.
	textOption = regexp.MustCompile(`(?:^|\s)(?:-E\s*|--(?:encoding|locale|lc-collate|lc-ctype|icu-locale|builtin-locale)[=\s]+)\S+`)
	// followed matches those that describe pgflat. The characters of en_US are classed as those of C.UTF-8.
	followed = regexp.MustCompile(`(?i)(?:(?:[=\s]|-E)['"]?(?:utf-?8|unicode|c\.utf-?8)|collate[=\s]+['"]?(?:c|posix)|ctype[=\s]+['"]?en_US\.utf-?8)['"]?$`)
)

func checkInitdbArguments(arguments string) error {
	for _, option := range textOption.FindAllString(arguments, -1) {
		if !followed.MatchString(option) {
			return fmt.Errorf("POSTGRES_INITDB_ARGS has %s, but pgflat has the locale C.UTF-8: leave it out if that will do", strings.TrimSpace(option))
		}
	}
	return nil
}
