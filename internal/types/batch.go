package types

// BatchSize is the most rows in a batch.
const BatchSize = 1024

// Selection lists row positions. In a batch they ascend.
type Selection []int32

var everyRow = func() Selection {
	rows := make(Selection, BatchSize)
	for i := range rows {
		rows[i] = int32(i)
	}
	return rows
}()

// FirstRows selects rows 0 to n-1, for n up to BatchSize. The result is shared: do not write to it.
func FirstRows(n int) Selection { return everyRow[:n:n] }

// Extent returns how long a column must be to hold the selected rows, which must ascend.
func (s Selection) Extent() int {
	if len(s) == 0 {
		return 0
	}
	return int(s[len(s)-1]) + 1
}

// Batch is a run of rows in columns. Positions outside Rows hold arbitrary values, or none.
type Batch struct {
	Columns []*Column
	Rows    Selection
}
