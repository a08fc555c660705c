package copyformat

import (
	"errors"
	"io"
	"runtime"
	"slices"

	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

// Chunks start small, so that a short COPY allocates little, and stay small enough for the cache.
const (
	firstChunkBytes = 8 << 10
	chunkBytes      = 256 << 10
	chunkRows       = 2 * types.BatchSize
	maxDecoders     = 8
)

// framer finds where rows end.
type framer interface {
	// frame appends the whole rows at the start of data to rows, and returns the rest. Once the
	// stream is over or faulty it also returns io.EOF or the fault.
	frame(rows []row, data []byte, atEOF bool) (framed []row, rest []byte, err error)
	// nextLine is the line that a fault from frame is in; 0 for the header of a binary stream.
	nextLine() int
}

// row is the bytes of one row, without a line ending.
type row struct {
	data []byte
	line int // its last, counted from 1
}

// Reader turns COPY data into batches.
type Reader struct {
	format *Format
	table  string
	ctx    *types.Context
	source io.Reader
	notify func(*pgerr.Error)
	framer framer

	unframed      []byte // the start of a row, at the end of the newest chunk
	size          int    // of the next chunk
	ended         bool   // the newest chunk is the last
	headerPending bool

	queue   []*chunk // being decoded, oldest first
	current *chunk   // being handed out
	next    int      // row of current
	spare   *chunk
	batch   types.Batch
	skipped int
}

// NewReader returns a reader of the data in source. The table's name is for error messages. Other
// goroutines use copies of ctx, even for a while after a failure.
func (f *Format) NewReader(source io.Reader, table string, ctx *types.Context, notify func(*pgerr.Error)) *Reader {
	r := &Reader{
		format: f, table: table, ctx: ctx, source: source, notify: notify, framer: &lineFramer{Format: f},
		size: firstChunkBytes, headerPending: f.header, batch: types.Batch{Columns: f.newColumns()},
	}
	if f.Binary {
		r.framer = &binaryFramer{columns: len(f.fields)}
	}
	return r
}

// newColumns returns a column for each field and then, under the DEFAULT option, one for each field
// that says where it takes its default.
func (f *Format) newColumns() []*types.Column {
	columns := make([]*types.Column, len(f.fields))
	for i, field := range f.fields {
		columns[i] = field.Type.NewColumn(0)
		if f.defaultMarker != nil {
			columns = append(columns, types.Bool.NewColumn(0))
		}
	}
	return columns
}

// Next returns a batch that is valid until the next call, or nil at the end.
func (r *Reader) Next() (*types.Batch, error) {
	for r.current == nil || r.next == len(r.current.decoded) {
		if r.current != nil && r.current.err != nil {
			return nil, r.finish(r.current.err)
		}
		if err := r.advance(); err != nil {
			return nil, err
		}
	}
	n := min(len(r.current.decoded)-r.next, types.BatchSize)
	for i, column := range r.batch.Columns {
		column.View(r.current.columns[i], r.next, r.next+n)
	}
	r.next += n
	r.batch.Rows = types.FirstRows(n)
	return &r.batch, nil
}

// Blame adds to err the line from which a row of the latest batch came.
func (r *Reader) Blame(row int, err error) error {
	return where(err, "COPY %s, line %d", r.table, r.current.decoded[r.next-len(r.batch.Rows)+row])
}

// advance reads ahead far enough to keep the decoders busy, then waits for the oldest chunk.
func (r *Reader) advance() error {
	r.spare = r.current
	for !r.ended && len(r.queue) <= 2*min(runtime.GOMAXPROCS(0), maxDecoders) {
		c := r.read()
		r.queue = append(r.queue, c)
		c.decoding.Go(c.decode)
	}
	r.current, r.next = r.queue[0], 0
	r.queue = slices.Delete(r.queue, 0, 1)
	r.current.decoding.Wait()
	return r.countSkipped(r.current.skipped)
}

// read returns the next chunk, which holds at least one row unless it is the last.
func (r *Reader) read() *chunk {
	c := r.spare
	if r.spare = nil; c == nil {
		c = &chunk{Format: r.format, table: r.table, ctx: *r.ctx, columns: r.format.newColumns()}
		c.parsers, c.ctx.Bytes = make([]types.Parser, len(c.fields)), new(lists.Slab[byte])
	}
	c.rows = c.rows[:0]
	for len(c.rows) == 0 && !r.ended {
		c.err = r.fill(c)
		r.ended = c.err != nil
	}
	c.hasHeader, r.headerPending = r.headerPending, false
	r.size = min(2*r.size, chunkBytes, len(c.buffer)*chunkRows/max(len(c.rows), 1))
	return c
}

// fill frames what the last chunk left over and some more input.
func (r *Reader) fill(c *chunk) error {
	if len(r.unframed) > types.MaxValueBytes {
		return r.inNextLine(pgerr.New(pgerr.ProgramLimitExceeded, "row of COPY data is too long"))
	}
	size := max(r.size, 2*len(r.unframed))
	c.buffer = slices.Grow(c.buffer[:0], size)[:size]
	filled := copy(c.buffer, r.unframed)
	var readErr, err error
	for filled < size && readErr == nil {
		var n int
		n, readErr = r.source.Read(c.buffer[filled:])
		filled += n
	}
	c.rows, r.unframed, err = r.framer.frame(c.rows, c.buffer[:filled], errors.Is(readErr, io.EOF))
	if errors.Is(err, io.EOF) {
		if _, err = io.Copy(io.Discard, r.source); err == nil { // what follows an end marker
			return io.EOF
		}
	}
	if err == nil {
		err = readErr
	}
	return r.inNextLine(err)
}

func (r *Reader) inNextLine(err error) error {
	if err == nil || r.framer.nextLine() == 0 {
		return err
	}
	return where(err, "COPY %s, line %d", r.table, r.framer.nextLine())
}

// countSkipped accounts for the rows that ON_ERROR ignore has left out.
func (r *Reader) countSkipped(skipped []badValue) error {
	for _, bad := range skipped {
		if r.format.verbosity == "verbose" {
			r.notify(pgerr.Notice(pgerr.SuccessfulCompletion,
				`skipping row due to data type incompatibility at line %d for column "%s": "%s"`, bad.line, bad.column, bad.text))
		}
		if r.skipped++; r.format.rejectLimit > 0 && r.skipped > r.format.rejectLimit {
			return bad.locate(r.table, pgerr.New(pgerr.InvalidTextRepresentation,
				"skipped more than REJECT_LIMIT (%d) rows due to data type incompatibility", r.format.rejectLimit))
		}
	}
	return nil
}

func (r *Reader) finish(err error) error {
	if !errors.Is(err, io.EOF) {
		return err
	}
	if r.skipped > 0 && r.format.verbosity != "silent" {
		rows := "rows were"
		if r.skipped == 1 {
			rows = "row was"
		}
		r.notify(pgerr.Notice(pgerr.SuccessfulCompletion, "%d %s skipped due to data type incompatibility", r.skipped, rows))
		r.skipped = 0
	}
	return nil
}
