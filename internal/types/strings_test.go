package types

import (
	"bytes"
	"cmp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// stringSamples are valid texts of each string-like type, near one another in its order.
var stringSamples = map[*Type][]string{
	Varchar.Type: {"", "a", "a ", "é"},
	Bpchar.Type:  {"", " ", "a", "a  ", "a\t", "a b"},
	Name.Type:    {"", "a", strings.Repeat("é", 40)},
	Char.Type:    {"", "a", `\`, `\351`, "é"},
	Bytea.Type:   {"", `\000`, `\000\000`, `\000\001`, `\x01`, `\x0100`, `\x ff`, `a\\`},
	UUID.Type:    {"00000000-0000-0000-0000-000000000001", "{A0EE-BC999C0B4EF8BB6D6BB9BD380A11}"},
	Varbit.Type:  {"", "0", "00", "00000000", "000000000", "01", "1", "x80", "b100000001"},
	Inet.Type:    {"10.0.0.1", "10.0.0.1/8", "10.0.0.0/9", "10.128.0.0/8", "9/8", "::", "::1.2.3.4", "::ffff:1.2.3.4/100", "ffff::1/0"},
	Cidr.Type:    {"10", "128", "224", "0x0a01", "10.0.0.0/32", "2001:db8::/32"},
}

func TestStringKeysAndHashesAgreeWithOrder(t *testing.T) {
	for typ, samples := range stringSamples {
		c := typ.NewColumn(0)
		for _, text := range samples {
			require.NoError(t, c.ParseText(&Context{}, []byte(text), NoTypmod))
		}
		hashes := make([]uint64, c.Len())
		c.Hash(FirstRows(c.Len()), hashes)
		for i := range samples {
			for j := range samples {
				// What follows a key must not matter, unless the keys are equal.
				a, b := append(c.AppendKey(nil, i), 0xff), append(c.AppendKey(nil, j), 0xff)
				order := cmp.Compare(c.Compare(i, c, j), 0)
				require.Equal(t, order, bytes.Compare(a, b), "%s: %q, %q", typ, samples[i], samples[j])
				require.Equal(t, order == 0, hashes[i] == hashes[j], "%s: %q, %q", typ, samples[i], samples[j])
			}
		}
	}
}

func FuzzStringTypes(f *testing.F) {
	for _, samples := range stringSamples {
		for _, text := range samples {
			f.Add([]byte(text))
		}
	}
	f.Fuzz(func(t *testing.T, input []byte) {
		ctx := &Context{EscapeBytea: len(input)%2 == 0}
		for typ := range stringSamples {
			c := typ.NewColumn(0)
			if c.ParseBinary(ctx, input, NoTypmod) == nil {
				requireRoundTrips(t, ctx, c)
			}
			if c.Reset(0); CheckEncoding(input) == nil && c.ParseText(ctx, input, NoTypmod) == nil {
				requireRoundTrips(t, ctx, c)
			}
		}
	})
}

func requireRoundTrips(t *testing.T, ctx *Context, c *Column) {
	t.Helper()
	require.NoError(t, c.ParseText(ctx, c.FormatText(ctx, nil, 0), NoTypmod))
	require.NoError(t, c.ParseBinary(ctx, c.FormatBinary(ctx, nil, 0), NoTypmod))
	require.Zero(t, c.Compare(0, c, 1), "text form of %s", c.Type)
	require.Zero(t, c.Compare(0, c, 2), "binary form of %s", c.Type)
}
