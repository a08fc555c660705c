package system

import (
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/types"
)

// listener is a session that takes part in LISTEN and NOTIFY.
type listener interface {
	Send(channel, payload string) error
	Channels() []string
}

var notifyFunctions = []functions.Builtin{
	functions.Rowwise("pg_notify", functions.Args(types.Text, types.Text), types.Void, func(r functions.Row) (struct{}, error) {
		var texts [2]string // NULL counts as empty
		for i := range texts {
			if !r.IsNull(i) {
				texts[i] = functions.Arg[string](r, i)
			}
		}
		return struct{}{}, r.Session.(listener).Send(texts[0], texts[1])
	}).AcceptsNull().Volatile(),
	functions.SetOf("pg_listening_channels", nil, types.Text, func(r functions.Row, out []*types.Column) error {
		for _, channel := range r.Session.(listener).Channels() {
			types.Append(out[0], channel)
		}
		return nil
	}).Stable(),
}
