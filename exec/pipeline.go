package exec

import (
	"errors"
	"strings"

	"github.com/pgflat/pgflat/exec/cursor"
	"github.com/pgflat/pgflat/exec/portal"
	"github.com/pgflat/pgflat/exec/statement"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

// A driver's executemany sends a one-row INSERT again and again without waiting. Where no row can tell
// whether the others came in statements of their own, they are stored as the rows of one.

// Execution is a Bind and an Execute of the unnamed portal.
type Execution struct {
	Values           [][]byte
	Formats, Results portal.Formats
	Limited          bool // to some number of rows
}

// Merges reports whether ExecuteAll is worth trying on a prepared statement.
func (s *Session) Merges(prepared string) bool {
	st := s.statements.Get(prepared)
	return st != nil && st.Binding != nil && st.Merged() != nil
}

// ExecuteAll carries out up to a batch of executions of a prepared statement, and calls bound before
// it sends the result of each. If it has not merged them, it has changed nothing, and they must be
// run one by one.
func (s *Session) ExecuteAll(prepared string, executions []Execution, bound func(i int, d Description)) (merged bool, err error) {
	s.wake()
	defer s.startTimeout()()
	st := s.statements.Get(prepared)
	if _, err := s.revalidate(st); err != nil || st.Merged() == nil || s.tx.RefuseIfReadOnly("") != nil {
		return false, err
	}
	returned, each, err := s.storeAll(st.Merged(), executions)
	if returned == nil {
		return false, err
	}
	defer returned.Close()
	s.ClosePortal("")
	s.tx.Shared = true
	tag := portal.WithCount("INSERT 0", each)
	for i, e := range executions {
		if bound(i, Description{Columns: st.Columns, Formats: e.Results}); st.Columns != nil && each > 0 {
			if _, err := returned.Forward(1, func(row *types.Batch) error { return s.client.Rows(s.env.Context, row, e.Results) }); err != nil {
				return true, err
			}
		}
		s.client.Complete(tag)
	}
	return true, nil
}

var errUnlike = errors.New("the executions have not written alike")

// storeAll returns what b yields, and how many rows each execution has written. It returns nil, with
// nothing changed, unless all have succeeded and have written alike.
func (s *Session) storeAll(b *statement.Binding, executions []Execution) (returned *cursor.Cursor, each int64, err error) {
	rows := decodeAll(s.env.Context, b, executions)
	if rows == nil {
		return nil, 0, nil
	}
	err = s.tx.Try(func() (err error) {
		if returned, err = s.runner.RunOn(b, rows); err != nil {
			return err
		}
		if each = returned.Stored() / int64(len(executions)); each != 1 && returned.Stored() != 0 {
			returned.Close()
			return errUnlike
		}
		return nil
	})
	switch {
	case err == nil:
		return returned, each, nil
	case cameOfWaiting(pgerr.From(err).Code):
		return nil, 0, err
	}
	return nil, 0, nil
}

// cameOfWaiting reports whether an error is no row's fault, and must not be risked a second time.
func cameOfWaiting(code pgerr.Code) bool {
	const rollback, intervention = "40", "57"
	return code == pgerr.LockNotAvailable || strings.HasPrefix(string(code), rollback) || strings.HasPrefix(string(code), intervention)
}

// decodeAll returns a row for each execution, or nil if one is at fault.
func decodeAll(codec *types.Context, b *statement.Binding, executions []Execution) *types.Batch {
	columns := lists.Map(b.Params, func(t *types.Type) *types.Column { return t.NewColumn(len(executions)) })
	for _, e := range executions {
		if len(e.Values) != len(columns) || !e.Formats.Fit(len(columns)) || e.Formats.CheckCodes() != nil || e.Results.CheckCodes() != nil ||
			b.Columns != nil && (e.Limited || !e.Results.Fit(len(b.Columns))) {
			return nil
		}
		for i, value := range e.Values {
			if portal.DecodeParam(codec, columns[i], value, e.Formats.Binary(i)) != nil {
				return nil
			}
		}
	}
	return &types.Batch{Columns: columns, Rows: types.FirstRows(len(executions))}
}
