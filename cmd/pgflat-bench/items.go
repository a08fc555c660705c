package main

import (
	"bufio"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"strings"
)

// advantages returns the clauses that give a table in PostgreSQL what pgflat has by nature: it
// writes no log, and keeps vectors inline where they fit a page.
func (e *engine) advantages(dim int) (unlogged, storage string) {
	const widestInline = 2000
	if e.peer {
		unlogged = "UNLOGGED"
		if dim <= widestInline {
			storage = "STORAGE PLAIN"
		}
	}
	return unlogged, storage
}

// settle gives PostgreSQL its statistics, and spares it checking rows' visibility.
func (e *engine) settle(ctx context.Context, tables string) (err error) {
	if e.peer {
		_, err = e.Exec(ctx, "VACUUM (FREEZE, ANALYZE) "+tables)
	}
	return err
}

// createItems makes the table items anew.
func (e *engine) createItems(ctx context.Context, dim int) error {
	unlogged, storage := e.advantages(dim)
	_, err := e.Exec(ctx, fmt.Sprintf(
		"DROP TABLE IF EXISTS items; CREATE %s TABLE items (id bigint, embedding vector(%d) %s)", unlogged, dim, storage))
	return err
}

// loadItems fills items with a data set, its rows numbered from 0.
func (e *engine) loadItems(ctx context.Context, d *dataset) error {
	if err := e.createItems(ctx, d.dim); err != nil {
		return err
	}
	if err := e.copyItems(ctx, d); err != nil {
		return err
	}
	return e.settle(ctx, "items")
}

func (e *engine) copyItems(ctx context.Context, d *dataset) error {
	reader, writer := io.Pipe()
	defer reader.Close()
	go func() { writer.CloseWithError(writeBinaryCopy(writer, d)) }()
	_, err := e.PgConn().CopyFrom(ctx, reader, "COPY items (id, embedding) FROM STDIN (FORMAT binary)")
	return err
}

// loadQueries makes the table queries, of a data set's.
func (e *engine) loadQueries(ctx context.Context, d *dataset) error {
	var rows []string
	for i := range queryCount {
		rows = append(rows, "('"+vectorText(d.query(i))+"')")
	}
	_, err := e.Exec(ctx, "CREATE TABLE queries (v vector); INSERT INTO queries VALUES "+strings.Join(rows, ", "))
	return err
}

func writeBinaryCopy(w io.Writer, d *dataset) error {
	be, buffered := binary.BigEndian, bufio.NewWriterSize(w, 1<<20)
	_, _ = buffered.WriteString("PGCOPY\n\xff\r\n\x00\x00\x00\x00\x00\x00\x00\x00\x00")
	for id := range d.rows {
		row := be.AppendUint16(buffered.AvailableBuffer(), 2)
		row = be.AppendUint64(be.AppendUint32(row, 8), uint64(id))
		_, _ = buffered.Write(appendVector(be.AppendUint32(row, uint32(4+4*d.dim)), d.row(id)))
	}
	_, _ = buffered.WriteString("\xff\xff")
	return buffered.Flush() // reports the first failure of any write
}

func appendVector(dst []byte, v []float32) []byte {
	dst = binary.BigEndian.AppendUint32(dst, uint32(len(v))<<16)
	for _, x := range v {
		dst = binary.BigEndian.AppendUint32(dst, math.Float32bits(x))
	}
	return dst
}
