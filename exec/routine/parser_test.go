package routine

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/limit"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

func compile(body string) error {
	_, err := Compile(&catalog.Function{
		Routine: &expr.Routine{Result: types.Int4.Type, Class: expr.SetReturning},
		Params:  []catalog.Param{{Name: "a", Mode: catalog.In}}, Language: catalog.PLpgSQL, Body: body,
	})
	return err
}

func TestNestingIsBounded(t *testing.T) {
	nested := func(depth int) string { return strings.Repeat("BEGIN ", depth) + strings.Repeat("END; ", depth) }
	require.NoError(t, compile(nested(limit.SQLDepth.Get())))
	require.Equal(t, pgerr.StatementTooComplex, pgerr.From(compile(nested(100*limit.SQLDepth.Get()))).Code)
}

func FuzzCompile(f *testing.F) {
	f.Add(`<<l>> DECLARE x CONSTANT t.c%TYPE NOT NULL := 1; y ALIAS FOR $1; r t%ROWTYPE; BEGIN a[1].f := 2; r.f = 1; END l`)
	f.Add(`BEGIN FOR i IN REVERSE 1..a BY 2 LOOP EXIT WHEN i > 1; END LOOP; FOREACH a SLICE 1 IN ARRAY a LOOP END LOOP; END`)
	f.Add(`BEGIN SELECT 1 INTO STRICT a; EXECUTE 'x' INTO a USING 1; RETURN QUERY SELECT 1; CASE a WHEN 1 THEN END CASE; END`)
	f.Add(`BEGIN RAISE 'a %', 1 USING HINT = 'b'; EXCEPTION WHEN SQLSTATE '22012' THEN GET STACKED DIAGNOSTICS a = MESSAGE_TEXT; END`)
	f.Fuzz(func(t *testing.T, body string) {
		if err := compile(body); err != nil {
			require.NotEqual(t, pgerr.InternalError, pgerr.From(err).Code, err)
		}
	})
}
