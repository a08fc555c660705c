package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/pgflat/pgflat/cmd/internal/datafile"
	"github.com/pgflat/pgflat/cmd/pgflat/internal/recall"
)

// recallTooLow tells a bad index from a failure to measure it, which is 1.
const recallTooLow exitStatus = 2

type recallOptions struct {
	recall.Options
	url, queriesPath, format string
	minRecall                float64
}

func recallCommand() *cobra.Command {
	var o recallOptions
	cmd := &cobra.Command{
		Use:   "recall --url URL --table TABLE --column COLUMN",
		Short: "Measure what a pgvector index misses",
		Long: `Measure what an hnsw or ivfflat index in PostgreSQL misses.

The vectors are read, in one read-only snapshot, into a pgflat in this process, which finds
the exact neighbours. The same queries then go through the index at several settings.`,
		Example: `  pgflat recall --url postgres://localhost/app --table docs --column embedding
  pgflat recall --table docs --column embedding --where 'tenant = 7' --format svg > recall.svg
  pgflat recall --table docs --column embedding --queries questions.npy --min-recall 0.95`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return o.run(cmd) },
	}
	flags := cmd.Flags()
	addURLFlag(cmd, &o.url)
	flags.StringVar(&o.Table, "table", "", "the `TABLE`, as SQL names it")
	flags.StringVar(&o.Column, "column", "", "the `COLUMN` of vectors")
	flags.StringVar(&o.Index, "index", "", "the `INDEX`, if the column has several")
	flags.StringVar(&o.Where, "where", "", "an SQL `CONDITION` that each search has")
	flags.IntVarP(&o.K, "top", "k", 10, "the `NUMBER` of neighbours")
	flags.StringVar(&o.queriesPath, "queries", "", "a `FILE` of query vectors, in any format that import reads")
	flags.IntVar(&o.Sample, "sample", 100, "the `NUMBER` of rows to take as queries")
	flags.Int64Var(&o.Seed, "seed", 0, "a `NUMBER` that picks another sample")
	flags.IntSliceVar(&o.Values, "values", nil, "the `VALUES` of hnsw.ef_search or ivfflat.probes (default: the current one and a range)")
	flags.StringVar(&o.format, "format", "table", "the output's `FORMAT`: table, json or svg")
	flags.Float64Var(&o.minRecall, "min-recall", 0, "exit with status 2 if recall is below `SHARE` at the current setting, or at any of --values")
	_ = errors.Join(cmd.MarkFlagRequired("table"), cmd.MarkFlagRequired("column"))
	cmd.MarkFlagsMutuallyExclusive("queries", "sample")
	cmd.MarkFlagsMutuallyExclusive("queries", "seed")
	completeWith(cmd, "format", slices.Sorted(maps.Keys(recall.Formats))...)
	return cmd
}

func (o *recallOptions) run(cmd *cobra.Command) (err error) {
	ctx, format := cmd.Context(), recall.Formats[o.format]
	switch {
	case format == nil:
		return errors.New("--format takes table, json or svg")
	case !(o.minRecall >= 0 && o.minRecall <= 1):
		return errors.New("--min-recall takes a share from 0 to 1, such as 0.95")
	case o.queriesPath != "":
		if o.Queries, err = datafile.Open(o.queriesPath, datafile.Options{}); err != nil {
			return fmt.Errorf("%s: %w", o.queriesPath, err)
		}
		defer o.Queries.Close()
	}
	conn, err := connect(ctx, o.url)
	if err != nil {
		return err
	}
	defer conn.Close(context.WithoutCancel(ctx))

	progress, clearProgress := progressBar(cmd.ErrOrStderr(), "Measuring")
	o.Progress = progress
	progress(0)
	report, err := recall.Measure(ctx, conn, o.Options)
	clearProgress()
	if err != nil {
		return err
	}
	if _, err := cmd.OutOrStdout().Write(format(report)); err != nil {
		return err
	}
	if err := report.Require(o.minRecall, o.Values != nil); err != nil {
		return fmt.Errorf("%w (%w)", err, recallTooLow)
	}
	return nil
}
