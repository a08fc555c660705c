package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"time"
)

// copySuite times COPY in both directions, with input that is encoded beforehand.
func copySuite(ctx context.Context, b *bench) error {
	d := clustered.draw(b.scaled(100_000), 384)
	if err := b.load(ctx, d); err != nil {
		return err
	}
	b.heading("COPY of "+d.String(), "Statement", "pgflat", "pgvector", "× pgvector")
	for _, format := range []string{"binary", "text"} {
		var data bytes.Buffer
		if err := b.engines[0].copyOut(ctx, format, &data); err != nil {
			return err
		}
		var in, out []time.Duration
		for _, e := range b.engines {
			inTime, outTime, err := e.timeCopy(ctx, format, data.Bytes(), d.dim, b.rounds)
			if err != nil {
				return fmt.Errorf("%s, %s: %w", e.name, format, err)
			}
			in, out = append(in, inTime), append(out, outTime)
		}
		b.timesRow(format+" in", in)
		b.timesRow(format+" out", out)
	}
	return nil
}

// timeCopy fails unless the bytes that went in come out again.
func (e *engine) timeCopy(ctx context.Context, format string, data []byte, dim, rounds int) (in, out time.Duration, err error) {
	in, err = bestAfter(rounds, func() error { return e.createItems(ctx, dim) }, func() error {
		_, err := e.PgConn().CopyFrom(ctx, bytes.NewReader(data), "COPY items FROM STDIN (FORMAT "+format+")")
		return err
	})
	if err != nil {
		return 0, 0, err
	}
	echo := bytes.NewBuffer(make([]byte, 0, len(data)))
	out, err = bestOf(rounds, func() error {
		echo.Reset()
		return e.copyOut(ctx, format, echo)
	})
	if err == nil && !bytes.Equal(echo.Bytes(), data) {
		err = errors.New("the table does not hold what was copied into it")
	}
	return in, out, err
}

func (e *engine) copyOut(ctx context.Context, format string, w io.Writer) error {
	_, err := e.PgConn().CopyTo(ctx, w, "COPY items TO STDOUT (FORMAT "+format+")")
	return err
}
