package main

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"

	"github.com/spf13/cobra"

	"github.com/pgflat/pgflat/internal/version"
)

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version, and what the program was built from",
		Example: "  pgflat version",
		Args:    cobra.NoArgs,
		Run:     func(cmd *cobra.Command, _ []string) { cmd.Println("pgflat", fullVersion()) },
	}
}

// fullVersion has the module's version, which Go derives from the tag or commit.
func fullVersion() string {
	build, ok := debug.ReadBuildInfo()
	if !ok {
		return version.Release
	}
	parser := "WebAssembly parser"
	if slices.Contains(build.Settings, debug.BuildSetting{Key: "CGO_ENABLED", Value: "1"}) {
		parser = "native parser"
	}
	return fmt.Sprintf("%s, build %s, %s %s/%s, %s", version.Release, build.Main.Version, build.GoVersion, runtime.GOOS, runtime.GOARCH, parser)
}
