package text

import (
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

var measures = slices.Concat(lengths("length"), lengths("char_length"), lengths("character_length"), []functions.Builtin{
	functions.Pure1("textlen", types.Text, types.Int4, length),
	functions.Pure1("octet_length", types.Text, types.Int4, octetLength),
	functions.Pure1("octet_length", types.Bpchar, types.Int4, octetLength),
	functions.Pure1("octet_length", types.Bytea, types.Int4, octetLength),
	functions.Pure1("length", types.Bytea, types.Int4, octetLength),
	functions.Strict1("bit_length", types.Text, types.Int4, bitLength),
	functions.Strict1("bit_length", types.Bytea, types.Int4, bitLength),
	functions.Pure2("position", types.Text, types.Text, types.Int4, position),
	functions.Pure2("strpos", types.Text, types.Text, types.Int4, position),
	functions.Pure2("starts_with", types.Text, types.Text, types.Bool, strings.HasPrefix).Operator("^@"),
})

func lengths(name string) []functions.Builtin {
	return []functions.Builtin{
		functions.Pure1(name, types.Text, types.Int4, length),
		functions.Pure1(name, types.Bpchar, types.Int4, func(s string) int32 { return length(types.Unpadded(s)) }),
	}
}

func length(s string) int32 { return int32(utf8.RuneCountInString(s)) }

func octetLength(s string) int32 { return int32(len(s)) }

func bitLength(s string) (int32, error) {
	if len(s) > math.MaxInt32/8 {
		return 0, pgerr.New(pgerr.NumericValueOutOfRange, "integer out of range")
	}
	return 8 * int32(len(s)), nil
}

func position(s, part string) int32 {
	i := strings.Index(s, part)
	if i < 0 {
		return 0
	}
	return length(s[:i]) + 1
}
