package main

import (
	"bufio"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"math"
)

// createItems makes the table items anew. PostgreSQL gets every advantage that pgflat has by
// nature: it writes no log, and keeps vectors inline where they fit a page.
func (e *engine) createItems(ctx context.Context, dim int) error {
	const widestInline = 2000
	unlogged, storage := "", ""
	if e.peer {
		unlogged = "UNLOGGED"
		if dim <= widestInline {
			storage = "STORAGE PLAIN"
		}
	}
	_, err := e.Exec(ctx, fmt.Sprintf(
		"DROP TABLE IF EXISTS items; CREATE %s TABLE items (id bigint, embedding vector(%d) %s)", unlogged, dim, storage))
	return err
}

// loadItems fills items with a data set, its rows numbered from 0.
func (e *engine) loadItems(ctx context.Context, d *dataset) error {
	if err := e.createItems(ctx, d.dim); err != nil {
		return err
	}
	reader, writer := io.Pipe()
	defer reader.Close()
	go func() { writer.CloseWithError(writeBinaryCopy(writer, d)) }()
	_, err := e.PgConn().CopyFrom(ctx, reader, "COPY items FROM STDIN (FORMAT binary)")
	if err == nil && e.peer {
		_, err = e.Exec(ctx, "VACUUM (FREEZE, ANALYZE) items")
	}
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
