package datafile

// A window is the memory of a batch.
type window struct {
	text   []byte
	rows   []Row
	fields []Field
}

// each is the Each of a batch whose rows have been read already.
func (w *window) each(visit func(Row) error) error {
	for _, row := range w.rows {
		if err := visit(row); err != nil {
			return err
		}
	}
	return nil
}

// spares are the windows of one reader whose rows have been visited.
type spares chan *window

func newSpares() spares { return make(spares, 32) }

// take returns an empty window. Its text is overwritten only by the caller.
func (s spares) take() *window {
	select {
	case w := <-s:
		w.text, w.rows, w.fields = w.text[:0], w.rows[:0], w.fields[:0]
		return w
	default:
		return new(window)
	}
}

// batch lends w to a batch, until each has returned.
func (s spares) batch(w *window, progress float64, each func(visit func(Row) error) error) Batch {
	return Batch{Progress: progress, Each: func(visit func(Row) error) error {
		err := each(visit)
		select {
		case s <- w:
		default:
		}
		return err
	}}
}
