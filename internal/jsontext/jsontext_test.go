package jsontext_test

import (
	"encoding/json"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/internal/jsontext"
)

// FuzzValidate checks the grammar, and the parts of what it accepts, against the standard library.
func FuzzValidate(f *testing.F) {
	for _, seed := range []string{
		` {"a": [1, -2.5e+3, {"b": "]\\\""}], "a": null, "\u00e9\ud83e\udd89": true} `, `[ ]`, `[[],"a long plain string"]`,
		`"\u0000"`, `"\ud800"`, `[1,]`, `01`, `"\u12`, "\"\x1f\"",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) {
			return
		}
		valid := jsontext.Validate(text) == nil
		require.Equal(t, json.Valid([]byte(text)), valid)
		if v := jsontext.Value(text); valid && v.CheckEscapes() == nil {
			checkParts(t, v)
		}
	})
}

func decode[T any](t *testing.T, text string) (v T) {
	require.NoError(t, json.Unmarshal([]byte(text), &v))
	return v
}

func checkParts(t *testing.T, v jsontext.Value) {
	switch v.Kind() {
	case jsontext.String:
		require.Equal(t, decode[string](t, string(v)), v.Text())
		require.Equal(t, v.Text(), decode[string](t, string(jsontext.AppendQuoted(nil, v.Text()))))
	case jsontext.Array:
		want := decode[[]json.RawMessage](t, string(v))
		require.Len(t, want, v.Len())
		for i, raw := range want {
			element, _ := v.Element(i - len(want))
			require.Equal(t, string(raw), string(element))
			checkParts(t, element)
		}
	case jsontext.Object:
		for key, raw := range decode[map[string]json.RawMessage](t, string(v)) {
			member, _ := v.Field(key)
			require.Equal(t, string(raw), string(member))
			checkParts(t, member)
		}
	}
}
