package wire

import (
	"testing"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/stretchr/testify/require"
)

func TestARepetitionEndsBeforeAPortalThatMayBeUsedAgain(t *testing.T) {
	bind := &pgproto3.Bind{PreparedStatement: "s", Parameters: [][]byte{[]byte("1")}}
	describe, execute := &pgproto3.Describe{ObjectType: portalObject}, &pgproto3.Execute{MaxRows: 1}
	for _, c := range []struct {
		last      pgproto3.FrontendMessage
		described []bool
	}{
		{bind, []bool{true, false, false}},
		{&pgproto3.Bind{PreparedStatement: "other"}, []bool{true, false, false}},
		{&pgproto3.Bind{PreparedStatement: "s", DestinationPortal: "p"}, []bool{true, false}},
		{execute, []bool{true, false}},
		{&pgproto3.Sync{}, []bool{true, false}},
	} {
		var input []byte
		for _, m := range []pgproto3.FrontendMessage{describe, execute, bind, execute, bind, execute, c.last} {
			input, _ = m.Encode(input)
		}
		require.Equal(t, c.described, findRepetition(bind, input).described, "%#v", c.last)
		for n := range input {
			if r := findRepetition(bind, input[:n]); r.executions != nil {
				require.EqualValues(t, bindMessage, input[:n][r.bytes])
			}
		}
	}
}
