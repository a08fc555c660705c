package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/pgflat/pgflat/cmd/internal/datafile"
	"github.com/pgflat/pgflat/cmd/internal/load"
)

type importOptions struct {
	url  string
	file datafile.Options
	load load.Options
}

func importCommand() *cobra.Command {
	var o importOptions
	cmd := &cobra.Command{
		Use:   "import FILE --table TABLE",
		Short: "Load a Parquet, .npy, .fvecs, JSON Lines or CSV file into a table",
		Long: `Load a file into a table of pgflat or PostgreSQL, in one transaction.

Columns are matched by name. A table that does not exist is created, with types that hold
the file's values. A bad row is named by its line and column, and nothing is stored.
The FILE - is standard input, and needs --format.`,
		Example: `  pgflat import docs.parquet --table docs --url postgres://postgres@localhost/postgres
  pgflat import vectors.npy --table items --type 'embedding=halfvec(384)'
  pgflat import preise.csv --table prices --encoding windows-1252 --decimal-comma
  jq -c '.[]' docs.json | pgflat import - --format jsonl --table docs`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeFiles,
		RunE:              func(cmd *cobra.Command, args []string) error { return o.run(cmd, args[0]) },
	}
	flags := cmd.Flags()
	addURLFlag(cmd, &o.url)
	flags.StringVar(&o.load.Table, "table", "", "the `TABLE`, as SQL names it")
	flags.StringArrayVar(&o.load.Skip, "skip", nil, "leave out the file's column `NAME`; may be repeated")
	flags.StringArrayVar(&o.load.Types, "type", nil, "`NAME=TYPE` for a column of a new table; may be repeated")
	flags.BoolVar(&o.load.DecimalComma, "decimal-comma", false, "read 1.234,5 in CSV as 1234.5")
	flags.StringVar(&o.load.DateOrder, "date-order", "", "the `ORDER` in a date such as 01/02/2024: dmy or mdy")
	flags.StringVar(&o.file.Format, "format", "", "the file's `FORMAT` (default: by its extension)")
	flags.StringVar(&o.file.Encoding, "encoding", "", "the `ENCODING` of text without a byte-order mark (default UTF-8)")
	flags.StringVar(&o.file.Delimiter, "delimiter", "", "the `CHARACTER` between CSV cells (default: whichever of , ; tab and | fits)")
	flags.IntVar(&o.file.HeaderLine, "header-line", 0, "the `LINE` of the CSV header (default: the first below any title)")
	flags.StringSliceVar(&o.file.Names, "columns", nil, "`NAMES` for CSV without a header, or the one for the vectors of .npy and .fvecs")
	flags.StringVar(&o.file.Null, "null", "", "`TEXT` that stands for NULL in CSV, as an empty cell does")
	flags.Int64SliceVar(&o.file.SkipLines, "skip-line", nil, "leave out the rows of CSV that start on these `LINES`")
	flags.Int64SliceVar(&o.file.KeepLines, "keep-line", nil, "load these `LINES` of CSV though they look like totals or units")
	_ = cmd.MarkFlagRequired("table")
	completeWith(cmd, "format", datafile.Formats()...)
	completeWith(cmd, "date-order", "dmy", "mdy")
	completeWith(cmd, "encoding", "windows-1252", "windows-1251", "macintosh", "shift_jis", "gbk", "euc-kr", "utf-16le")
	return cmd
}

func completeWith(cmd *cobra.Command, flag string, choices ...string) {
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
}

func (o *importOptions) run(cmd *cobra.Command, path string) error {
	ctx := cmd.Context()
	file, err := datafile.Open(path, o.file)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	defer file.Close()
	conn, err := connect(ctx, o.url)
	if err != nil {
		return err
	}
	defer conn.Close(context.WithoutCancel(ctx))

	progress, clearProgress := progressBar(cmd.ErrOrStderr(), "Loading")
	o.load.Progress = progress
	result, err := load.Run(ctx, conn, file, o.load)
	clearProgress()
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	for _, note := range result.Notes {
		cmd.PrintErrln(note)
	}
	if result.Created != "" {
		cmd.Println(result.Created + ";")
	}
	cmd.Printf("Rows loaded into %s: %d\n", o.load.Table, result.Rows)
	return nil
}

// progressBar shows a share between 0 and 1 if w is a terminal, and otherwise nothing.
func progressBar(w io.Writer, title string) (show func(float64), remove func()) {
	const steps = 1000
	if file, ok := w.(*os.File); !ok || !term.IsTerminal(int(file.Fd())) {
		return func(float64) {}, func() {}
	}
	bar := progressbar.NewOptions(steps+1, progressbar.OptionSetWriter(w), progressbar.OptionSetDescription(title),
		progressbar.OptionThrottle(50*time.Millisecond), progressbar.OptionFullWidth())
	return func(share float64) { _ = bar.Set(int(share * steps)) }, func() { _ = bar.Clear() }
}
