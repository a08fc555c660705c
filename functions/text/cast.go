package text

import (
	"math"
	"strconv"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

var casts = []functions.Builtin{
	functions.Relabel(types.Text, types.Bpchar, functions.Implicit),
	functions.Relabel(types.Text, types.Varchar, functions.Implicit),
	functions.Relabel(types.Varchar, types.Text, functions.Implicit),
	functions.Relabel(types.Varchar, types.Bpchar, functions.Implicit),
	functions.Pure1("text", types.Bpchar, types.Text, types.Unpadded).Cast(functions.Implicit),
	functions.Pure1("", types.Bpchar, types.Varchar, types.Unpadded).Cast(functions.Implicit),

	functions.Relabel(types.Name, types.Text, functions.Implicit),
	functions.Relabel(types.Name, types.Bpchar, functions.Assignment),
	functions.Relabel(types.Name, types.Varchar, functions.Assignment),
	functions.Pure1("name", types.Text, types.Name, types.TruncateName).Cast(functions.Implicit),
	functions.Pure1("name", types.Varchar, types.Name, types.TruncateName).Cast(functions.Implicit),
	functions.Pure1("name", types.Bpchar, types.Name, paddedToName).Cast(functions.Implicit),

	functions.Strict2("pgflat_name_byte", types.Name, types.Int4, types.Char, nameByte),

	functions.Pure1("", types.Bool, types.Varchar, strconv.FormatBool).Cast(functions.Assignment),
	functions.Pure1("", types.Bool, types.Bpchar, strconv.FormatBool).Cast(functions.Assignment),

	functions.Pure1("text", types.Char, types.Text, charToText).Cast(functions.Implicit),
	functions.Pure1("bpchar", types.Char, types.Bpchar, charToText).Cast(functions.Assignment),
	functions.Pure1("", types.Char, types.Varchar, charToText).Cast(functions.Assignment),
	functions.Strict1("char", types.Text, types.Char, textToChar).Cast(functions.Assignment),
	functions.Strict1("", types.Bpchar, types.Char, textToChar).Cast(functions.Assignment),
	functions.Strict1("", types.Varchar, types.Char, textToChar).Cast(functions.Assignment),
	functions.Pure1("int4", types.Char, types.Int4, func(c byte) int32 { return int32(int8(c)) }).Cast(functions.Explicit),
	functions.Strict1("char", types.Int4, types.Char, integerToChar).Cast(functions.Explicit),
}

func paddedToName(s string) string { return types.Unpadded(types.TruncateName(s)) }

// nameByte reads a name as 64 bytes that are padded with zeros.
func nameByte(name string, i int32) (byte, error) {
	switch {
	case i < 0 || i > 63:
		return 0, functions.ErrNull
	case int(i) >= len(name):
		return 0, nil
	}
	return name[i], nil
}

func charToText(c byte) string { return string(types.Char.Def().AppendText(nil, nil, c)) }

func textToChar(s string) (byte, error) { return types.Char.Def().ParseText(nil, []byte(s)) }

func integerToChar(n int32) (byte, error) {
	if n < math.MinInt8 || n > math.MaxInt8 {
		return 0, pgerr.New(pgerr.NumericValueOutOfRange, `"char" out of range`)
	}
	return byte(n), nil
}
