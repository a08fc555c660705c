package main

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/parquet-go/parquet-go"

	"github.com/pgflat/pgflat/cmd/internal/datafile"
	"github.com/pgflat/pgflat/cmd/internal/load"
	"github.com/pgflat/pgflat/internal/raw"
)

// fileFormats write a data set with its rows numbered from 0. The writer reports any failure when it is flushed.
var fileFormats = []struct {
	extension string
	write     func(io.Writer, *dataset) error
}{
	{"parquet", writeParquet},
	{"npy", func(w io.Writer, d *dataset) error {
		header := fmt.Sprintf("{'descr': '<f4', 'fortran_order': False, 'shape': (%d, %d), }", d.rows, d.dim)
		fmt.Fprintf(w, "\x93NUMPY\x01\x00\x76\x00%-117s\n", header)
		_, err := w.Write(raw.Bytes(d.column()))
		return err
	}},
	{"fvecs", eachRow("", func(w io.Writer, _ int, v []float32) {
		_, _ = w.Write(append(binary.LittleEndian.AppendUint32(nil, uint32(len(v))), raw.Bytes(v)...))
	})},
	{"jsonl", eachRow("", func(w io.Writer, id int, v []float32) {
		fmt.Fprintf(w, `{"id": %d, "embedding": %s}`+"\n", id, vectorText(v))
	})},
	{"csv", eachRow("id,embedding\n", func(w io.Writer, id int, v []float32) {
		fmt.Fprintf(w, `%d,"%s"`+"\n", id, vectorText(v))
	})},
}

func eachRow(header string, write func(w io.Writer, id int, v []float32)) func(io.Writer, *dataset) error {
	return func(w io.Writer, d *dataset) error {
		_, err := io.WriteString(w, header)
		for id := range d.rows {
			write(w, id, d.row(id))
		}
		return err
	}
}

func writeParquet(w io.Writer, d *dataset) error {
	type item struct {
		ID        int       `parquet:"id"`
		Embedding []float32 `parquet:"embedding,list"`
	}
	items := make([]item, d.rows)
	for id := range items {
		items[id] = item{id, d.row(id)}
	}
	return parquet.Write(w, items, parquet.Compression(&parquet.Snappy))
}

// ordersTable and ordersFile are plain columns, as a business system exports them.
const (
	ordersTable = `DROP TABLE IF EXISTS orders; CREATE %s TABLE orders
		(id bigint, customer text, quantity int, price numeric, weight float8, placed timestamp, paid boolean, code uuid, note text)`
	ordersFile = `COPY (SELECT i AS id, 'customer ' || i %% 9973 AS customer, i %% 17 AS quantity, i %% 99991 * 0.01 AS price, sqrt(i) AS weight,
		timestamp '2024-01-01' + i * interval '7 s' AS placed, i %% 3 = 0 AS paid, md5(i::text)::uuid AS code,
		CASE WHEN i %% 4 > 0 THEN 'Leave it at door ' || i %% 100 || ', marked "fragile"' END AS note
		FROM generate_series(0, %d - 1) i) TO STDOUT (FORMAT csv, HEADER)`
)

// An importTask is a file, and the table that it fills.
type importTask struct {
	name, path, table string
	create            func(*engine) error
	intact            string // a query for whether the table holds what the file does
}

// importSuite times what "pgflat import" does with a file of each format.
func importSuite(ctx context.Context, b *bench) error {
	d := clustered.draw(b.scaled(100_000), 384)
	b.heading("Import of "+d.String(), "File", "pgflat", "pgvector", "× pgvector")
	for _, format := range fileFormats {
		err := b.timeImport(ctx, func(w io.Writer) error { return format.write(w, d) }, importTask{
			name: format.extension, path: filepath.Join(b.scratch, "items."+format.extension), table: "items",
			create: func(e *engine) error { return e.createItems(ctx, d.dim) },
			intact: fmt.Sprintf("SELECT count(*) = %d AND bool_or(id = %[1]d - 1 AND embedding = '%s') FROM items", d.rows, vectorText(d.row(d.rows-1))),
		})
		if err != nil {
			return err
		}
	}
	rows := b.scaled(500_000)
	err := b.timeImport(ctx, func(w io.Writer) error {
		_, err := b.engines[0].PgConn().CopyTo(ctx, w, fmt.Sprintf(ordersFile, rows))
		return err
	}, importTask{
		name: fmt.Sprint("csv of ", rows, " plain rows"), path: filepath.Join(b.scratch, "orders.csv"), table: "orders",
		create: func(e *engine) error {
			unlogged, _ := e.advantages(0)
			return e.do(ctx, fmt.Sprintf(ordersTable, unlogged))
		},
		intact: fmt.Sprintf("SELECT count(*) = %d AND bool_and(weight = sqrt(id) AND code = md5(id::text)::uuid) FROM orders", rows),
	})
	return errors.Join(err, b.doEverywhere(ctx, "DROP TABLE IF EXISTS orders"))
}

// timeImport writes a file and imports it into each engine. For CSV, a second row sets pgflat's time
// beside that of PostgreSQL reading the file itself.
func (b *bench) timeImport(ctx context.Context, write func(io.Writer) error, task importTask) error {
	file, err := os.Create(task.path)
	if err != nil {
		return err
	}
	w := bufio.NewWriter(file)
	if err := errors.Join(write(w), w.Flush(), file.Sync(), file.Close()); err != nil {
		return err
	}
	var imported []time.Duration
	err = b.timeEach(task.name, func(e *engine) (time.Duration, error) {
		best, err := task.time(ctx, e, b.rounds, task.importInto)
		imported = append(imported, best)
		return best, err
	})
	if err != nil || filepath.Ext(task.path) != ".csv" || b.peerURL == "" {
		return err
	}
	copied, err := task.time(ctx, b.engines[1], b.rounds, task.copyInto)
	if err == nil {
		b.timesRow("the same, pgvector by COPY FROM", []time.Duration{imported[0], copied})
	}
	return err
}

func (task importTask) time(ctx context.Context, e *engine, rounds int, fill func(context.Context, *engine) error) (time.Duration, error) {
	best, err := bestAfter(rounds, func() error { return task.create(e) }, func() error { return fill(ctx, e) })
	if err != nil {
		return 0, err
	}
	var intact bool
	if err = e.QueryRow(ctx, task.intact).Scan(&intact); err == nil && !intact {
		err = errors.New("the table does not hold what was imported")
	}
	return best, err
}

func (task importTask) importInto(ctx context.Context, e *engine) error {
	file, err := datafile.Open(task.path, datafile.Options{})
	if err != nil {
		return err
	}
	_, err = load.Run(ctx, e.Conn, file, load.Options{Table: task.table})
	return errors.Join(err, file.Close())
}

// copyInto does what psql's \copy does.
func (task importTask) copyInto(ctx context.Context, e *engine) error {
	file, err := os.Open(task.path)
	if err != nil {
		return err
	}
	_, err = e.PgConn().CopyFrom(ctx, file, "COPY "+task.table+" FROM STDIN (FORMAT csv, HEADER)")
	return errors.Join(err, file.Close())
}
