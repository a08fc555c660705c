// Command pgflat-bench measures pgflat through the wire, beside the speed of memory and, if given
// one, a PostgreSQL server with pgvector.
//
// Invariants:
//   - Each engine works in a database of its own, so nothing else on a peer's server is touched.
//   - The answers that it times are checked, so no figure is that of skipped work.
package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"time"

	"github.com/klauspost/cpuid/v2"
	"github.com/spf13/cobra"

	_ "github.com/pgflat/pgflat/internal/gcpace"
	"github.com/pgflat/pgflat/internal/simd"
)

// A suite measures one area and prints its tables.
type suite struct {
	name string
	run  func(context.Context, *bench) error
}

var suites = []suite{
	{"search", searchSuite},
	{"shapes", shapesSuite},
	{"compact", compactSuite},
	{"batch", batchSuite},
	{"sizes", sizesSuite},
	{"hnsw", hnswSuite},
	{"shards", shardsSuite},
	{"copy", copySuite},
	{"copy-narrow", narrowCopySuite},
	{"import", importSuite},
	{"keys", keysSuite},
	{"rows", rowsSuite},
	{"durable", durableSuite},
	{"restart", restartSuite},
	{"start", startSuite},
	{"connections", connectionsSuite},
	{"cancel", cancelSuite},
	{"inserts", insertsSuite},
	{"streaming", streamingSuite},
	{"churn", churnSuite},
	{"migrations", migrations.run},
	{"joins", joins.run},
	{"pages", pages.run},
	{"documents", documents.run},
	{"routines", routines.run},
	{"reflection", reflectionSuite},
	{"statements", statementsSuite},
	{"analytic", analyticSuite(500_000)},
	{"analytic-large", analyticSuite(5_000_000)},
	{"soak", soakSuite},
}

type options struct {
	peerURL   string
	npyPath   string
	python    string
	programs  string
	chartPath string
	only      string
	scale     float64
	rounds    int
	duration  time.Duration
}

func main() {
	serveIfAsked()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := command().ExecuteContext(ctx)
	stop()
	if err != nil {
		os.Exit(1)
	}
}

func command() *cobra.Command {
	var o options
	cmd := &cobra.Command{
		Use:          "pgflat-bench [SUITE...]",
		Short:        "Measure pgflat through the wire, and check its answers",
		Args:         cobra.OnlyValidArgs,
		SilenceUsage: true,
		RunE: func(cmd *cobra.Command, names []string) error {
			return run(cmd.Context(), cmd.OutOrStdout(), o, names)
		},
	}
	for _, s := range suites {
		cmd.ValidArgs = append(cmd.ValidArgs, s.name)
	}
	cmd.Long = fmt.Sprintf("%s.\nThe suites are %v; all run by default.", cmd.Short, cmd.ValidArgs)
	cmd.Flags().StringVar(&o.peerURL, "pgvector", "", "`URL` of a PostgreSQL server to compare with; a database is made there and dropped")
	cmd.Flags().StringVar(&o.npyPath, "npy", "", "`FILE` of real vectors to add: a NumPy matrix of float32")
	cmd.Flags().StringVar(&o.python, "python", "", "`PROGRAM` of a Python with numpy, faiss, duckdb and pyarrow, to compare with them")
	cmd.Flags().StringVar(&o.programs, "postgres-bin", "", "`DIR` with initdb, postgres and psql, for the start suite to time whole servers")
	cmd.Flags().StringVar(&o.chartPath, "chart", "", "`FILE` in which the sizes suite draws an SVG chart")
	cmd.Flags().StringVar(&o.only, "shape", "", "limits the shapes and cancel suites to the statements with `TEXT` in their names")
	cmd.Flags().Float64Var(&o.scale, "scale", 1, "multiplies the size of generated tables")
	cmd.Flags().IntVar(&o.rounds, "rounds", 7, "how often each statement runs; its best time counts")
	cmd.Flags().DurationVar(&o.duration, "duration", 15*time.Minute, "how long the soak suite runs")
	return cmd
}

func run(ctx context.Context, out io.Writer, o options, names []string) error {
	b, err := newBench(ctx, out, o)
	if err != nil {
		return err
	}
	defer b.close()
	fmt.Fprintf(out, "%s, %d cores, %s kernels, %s\n", cpuid.CPU.BrandName, runtime.GOMAXPROCS(0), simd.Best.Name, runtime.Version())
	for _, s := range suites {
		if len(names) > 0 && !slices.Contains(names, s.name) {
			continue
		}
		err := inScratchFolder(func(folder string) error {
			b.scratch = folder
			return s.run(ctx, b)
		})
		if err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
	}
	return nil
}
