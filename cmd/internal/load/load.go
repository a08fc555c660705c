// Package load copies a data file into a table of pgflat or PostgreSQL, which it creates if need be.
//
// Invariants:
//   - All rows are stored, in one transaction, or none.
//   - A created column holds every value of the file unchanged, except that vectors are float32. Types
//     come from the first rows; if a later one does not fit, the load starts over from all rows.
//   - An error in a row names its place in the file, whichever side finds it.
//   - Nothing from the file becomes SQL, other than as a quoted name.
package load

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"runtime"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/pgflat/pgflat/cmd/internal/datafile"
)

// sampleRows is how many rows the first attempt takes its columns and types from.
const sampleRows = 1000

// A misfit is an error that may be due to the sample, which did not show some column or type.
type misfit struct{ error }

var errMisfit = misfit{errors.New("the row does not fit the columns: has the file changed while it was read?")}

// Options say where the rows go.
type Options struct {
	Table string   // as in SQL: perhaps with a schema, and quoted to keep capitals
	Skip  []string // columns of the file to leave out
	Types []string // NAME=TYPE, for columns of a table that is created
	Notation
	// Progress, if set, is told the share of the file that has been sent.
	Progress func(float64)
}

// A Result describes a load that has been committed.
type Result struct {
	Rows int64
	// Created is the statement that made the table, if it was not there.
	Created string
	// Notes say what was left out or assumed.
	Notes []string
}

// Run loads f.
func Run(ctx context.Context, conn *pgx.Conn, f *datafile.File, o Options) (Result, error) {
	if err := o.checkOrder(); err != nil {
		return Result{}, err
	}
	result, err := loadWith(ctx, conn, f, o)
	if _, unsure := errors.AsType[ambiguity](err); !unsure || f.Sheet == nil {
		return result, err
	}
	notes := o.settle(ctx, f)
	if notes != nil {
		result, err = loadWith(ctx, conn, f, o)
	}
	result.Notes = append(result.Notes, notes...)
	return result, err
}

func loadWith(ctx context.Context, conn *pgx.Conn, f *datafile.File, o Options) (Result, error) {
	result, err := attempt(ctx, conn, f, o, sampleRows)
	if _, retry := errors.AsType[misfit](err); retry {
		return attempt(ctx, conn, f, o, math.MaxInt64)
	}
	return result, err
}

func attempt(ctx context.Context, conn *pgx.Conn, f *datafile.File, o Options, surveyed int64) (Result, error) {
	sources, err := survey(ctx, f, o.Notation, surveyed)
	if err != nil {
		return Result{}, err
	}
	p := &plan{file: f, Options: o}
	err = pgx.BeginFunc(ctx, conn, func(pgx.Tx) error {
		if err := p.prepare(ctx, conn, sources); err != nil {
			return err
		}
		return p.copy(ctx, conn)
	})
	if err != nil {
		return Result{}, p.locate(ctx, conn, err)
	}
	return p.result, nil
}

// A chunk is a batch of rows as COPY takes them.
type chunk struct {
	data        []byte
	rows, blank int64
	progress    float64
	err         error // it comes after data
}

func (p *plan) copy(ctx context.Context, conn *pgx.Conn) error {
	reader, writer := io.Pipe()
	sent := make(chan chunk)
	go func() {
		total := p.send(writer)
		writer.CloseWithError(total.err)
		sent <- total
	}()
	tag, err := conn.PgConn().CopyFrom(ctx, reader, p.copyStatement())
	_ = reader.Close()
	total := <-sent
	if total.err != nil && !errors.Is(total.err, io.ErrClosedPipe) && !isAboutRows(err) {
		return total.err
	}
	p.result.Rows = tag.RowsAffected()
	if total.blank > 0 {
		p.note("Skipped rows with nothing in any cell: %d", total.blank)
	}
	if lost := total.rows - p.result.Rows; lost > 0 {
		p.note("Rows that the table's triggers did not let in: %d", lost)
	}
	return err
}

func (p *plan) copyStatement() string {
	names := make([]string, len(p.columns))
	for i, c := range p.columns {
		names[i] = quote(c.name)
	}
	options := "FORMAT binary"
	if !p.binary {
		if options = "FORMAT text"; p.defaults {
			options += ", DEFAULT E'\\" + defaultMarker + "'"
		}
	}
	return fmt.Sprintf("COPY %s (%s) FROM STDIN (%s)", p.table.Sanitize(), strings.Join(names, ", "), options)
}

// send writes the rows in order, while the next batches are read and encoded. It returns their totals.
func (p *plan) send(w io.Writer) (total chunk) {
	ahead := min(runtime.GOMAXPROCS(0)+1, 16)
	pending, spare, stop := make(chan chan chunk, ahead), make(chan []byte, ahead+2), make(chan struct{})
	go p.encodeAhead(pending, spare, stop)
	if p.binary {
		_, total.err = io.WriteString(w, binarySignature)
	}
	for next := range pending { // to its end, so that no goroutine outlives the call
		c := <-next
		if total.err != nil {
			continue
		}
		if _, total.err = w.Write(c.data); total.err == nil {
			total.rows, total.blank, total.err = total.rows+c.rows, total.blank+c.blank, c.err
		}
		if total.err != nil {
			close(stop)
		} else if p.Progress != nil {
			p.Progress(c.progress)
		}
		spare <- c.data[:0]
	}
	if total.err == nil && p.binary {
		_, total.err = io.WriteString(w, binaryTrailer)
	}
	return total
}

// encodeAhead starts a goroutine for each batch, as far ahead as pending has room.
func (p *plan) encodeAhead(pending chan<- chan chunk, spare <-chan []byte, stop <-chan struct{}) {
	defer close(pending)
	for batch, err := range p.file.Batches(p.binaryTypes()) {
		done := make(chan chunk, 1)
		select {
		case <-stop:
			return
		case pending <- done:
		}
		e := encoder{plan: p, chunk: chunk{progress: batch.Progress, err: err}}
		select {
		case e.data = <-spare:
		default:
		}
		go func() {
			if e.err == nil {
				e.err = batch.Each(e.appendRow)
			}
			done <- e.chunk
		}()
	}
}

// binaryTypes returns the type in whose binary form each of the file's columns may come.
func (p *plan) binaryTypes() map[string]string {
	wanted := map[string]string{}
	for name, i := range p.positions {
		if p.binary && i >= 0 && p.columns[i].codec != nil {
			wanted[name] = p.columns[i].typeName
		}
	}
	return wanted
}

func quote(name string) string { return pgx.Identifier{name}.Sanitize() }
