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

// importSuite times what "pgflat import" does with a file of each format.
func importSuite(ctx context.Context, b *bench) error {
	d := clustered.draw(b.scaled(100_000), 384)
	b.heading("Import of "+d.String(), "File", "pgflat", "pgvector", "× pgvector")
	for _, format := range fileFormats {
		file, err := os.Create(filepath.Join(b.scratch, "items."+format.extension))
		if err != nil {
			return err
		}
		w := bufio.NewWriter(file)
		if err := errors.Join(format.write(w, d), w.Flush(), file.Sync(), file.Close()); err != nil {
			return err
		}
		err = b.timeEach(format.extension, func(e *engine) (time.Duration, error) { return e.timeImport(ctx, file.Name(), d, b.rounds) })
		if err != nil {
			return err
		}
	}
	return nil
}

// timeImport fails unless the table ends up with every row, and the last is as it was.
func (e *engine) timeImport(ctx context.Context, path string, d *dataset, rounds int) (time.Duration, error) {
	file, err := datafile.Open(path, datafile.Options{})
	if err != nil {
		return 0, err
	}
	defer file.Close()
	best, err := bestAfter(rounds, func() error { return e.createItems(ctx, d.dim) }, func() error {
		_, err := load.Run(ctx, e.Conn, file, load.Options{Table: "items"})
		return err
	})
	if err != nil {
		return 0, err
	}
	var intact bool
	err = e.QueryRow(ctx, "SELECT count(*) = $1 AND bool_or(id = $1 - 1 AND embedding = $2) FROM items",
		d.rows, vectorText(d.row(d.rows-1))).Scan(&intact)
	if err == nil && !intact {
		err = errors.New("the table does not hold what was imported")
	}
	return best, err
}
