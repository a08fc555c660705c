package parallel

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/pgflat/pgflat/internal/types"
)

const (
	// A row and a batch are worth another core from so many bytes of values that take work to print.
	minRowBytes, minBatchBytes = 128, 64 << 10
	// waveBytes is about how much text is printed before any is sent.
	waveBytes   = 1 << 20
	maxPrinters = 4
)

// WorthPrinting reports whether Print may print a batch as text, and would be quicker than one core. It
// judges by the first row.
func WorthPrinting(batch *types.Batch) bool {
	const fewRows = 8
	if len(batch.Rows) < fewRows || runtime.GOMAXPROCS(0) == 1 {
		return false
	}
	bytes := 0
	for _, c := range batch.Columns {
		if c.Type.Category != types.StringCategory && !c.Type.Is(types.JSON) {
			bytes += c.LeastBytes(int(batch.Rows[0]))
		}
	}
	return bytes >= minRowBytes && bytes*len(batch.Rows) >= minBatchBytes &&
		!slices.ContainsFunc(batch.Columns, func(c *types.Column) bool { return c.Type.NamesObjects() })
}

var buffers = sync.Pool{New: func() any { return new([]byte) }}

// Print passes what appendRow makes of each row to send, in order. appendRow runs on several cores, and
// send on the caller's; it must not keep the text.
func Print(rows types.Selection, appendRow func(dst []byte, row int) ([]byte, error), send func(text []byte) error) error {
	printers, texts := make([]*[]byte, min(runtime.GOMAXPROCS(0), maxPrinters)), make([][]byte, len(rows))
	for i := range printers {
		printers[i] = buffers.Get().(*[]byte)
		defer recycle(printers[i])
	}
	for len(rows) > 0 {
		var taken, printed atomic.Int64
		err := Do(len(printers), len(printers), func(i int) (err error) {
			buffer := (*printers[i])[:0]
			for printed.Load() < waveBytes && err == nil {
				k, start := int(taken.Add(1)-1), len(buffer)
				if k >= len(rows) {
					break
				}
				if buffer, err = appendRow(buffer, int(rows[k])); err == nil {
					texts[k] = buffer[start:]
					printed.Add(int64(len(buffer) - start))
				}
			}
			*printers[i] = buffer
			return err
		})
		n := min(int(taken.Load()), len(rows))
		for k := 0; k < n && err == nil; k++ {
			err = send(texts[k])
		}
		if clear(texts[:n]); err != nil {
			return err
		}
		rows = rows[n:]
	}
	return nil
}

func recycle(buffer *[]byte) {
	if cap(*buffer) <= 2*waveBytes {
		buffers.Put(buffer)
	}
}
