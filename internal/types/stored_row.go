package types

import "bytes"

// A storedRow is the place of a value in a stored column.
type storedRow struct {
	row           int
	before, among int // counting only the rows that are not NULL
}

// PicksStored reports whether AppendStoredRow is much quicker than ParseStored.
func (t *Type) PicksStored() bool { return t.ops.representation().pick != nil }

// AppendStoredRow appends to out one of the rows that ParseStored would return.
func (t *Type) AppendStoredRow(out *Column, data []byte, row int) error {
	if !t.PicksStored() {
		all, err := t.ParseStored(data)
		if err == nil {
			out.AppendRow(all, row)
		}
		return err
	}
	r := storedReader{data: data}
	rows, nulls := r.count(), r.sized()
	if !r.require(row < rows && (len(nulls) == 0 || len(nulls) == rows)) {
		return r.err
	}
	at := storedRow{row, row, rows}
	if len(nulls) > 0 {
		if nulls[row] != 0 {
			out.AppendNull()
			return nil
		}
		at.before = bytes.Count(nulls[:row], []byte{0})
		at.among = at.before + bytes.Count(nulls[row:], []byte{0})
	}
	out.Pad(out.Len() + 1)
	return t.ops.representation().pick(r, t, at, out)
}

func pickPlain(r storedReader, t *Type, at storedRow, out *Column) error {
	width, values, to := t.ops.width(), r.sized(), out.plainMemory()
	if r.require((at.row+1)*width <= len(values)) {
		copy(to[len(to)-width:], values[at.row*width:])
	}
	return r.err
}

func pickString(r storedReader, _ *Type, at storedRow, out *Column) error {
	start := r.sum(at.before)
	length := r.count()
	r.sum(at.among - at.before - 1)
	r.bytes(start)
	out.strings()[out.Len()-1] = string(r.bytes(length))
	return r.err
}

// sum reads n counts.
func (r *storedReader) sum(n int) (total int) {
	for ; n > 0 && r.err == nil; n-- {
		if len(r.data) > 0 && r.data[0] < 0x80 {
			total, r.data = total+int(r.data[0]), r.data[1:]
		} else {
			total += r.count()
		}
	}
	return total
}

func pickEncoded(r storedReader, t *Type, at storedRow, out *Column) error {
	for range at.before {
		r.sized()
	}
	value := t.Underlying().NewColumn(1)
	if r.encoded(value) {
		out.Set(out.Len()-1, value, 0)
	}
	return r.err
}
