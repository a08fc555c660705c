package bytea

import (
	"encoding/base64"
	"encoding/hex"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/raw"
	"github.com/pgflat/pgflat/internal/types"
)

var textForms = []functions.Builtin{
	functions.Strict2("encode", types.Bytea, types.Text, types.Text, encode),
	functions.Strict2("decode", types.Text, types.Text, types.Bytea, decode),
}

// textForm is a way to write bytes as text.
type textForm struct {
	size   func(data string) int
	encode func(dst []byte, data string) []byte
	decode func(text []byte) (string, error)
}

var textFormsByName = map[string]textForm{
	"base64": {base64Size, appendBase64, decodeBase64},
	"escape": {escapedSize, func(dst []byte, data string) []byte { return types.AppendEscaped(dst, data, isPlain) }, types.DecodeEscapes},
	"hex": {
		func(data string) int { return hex.EncodedLen(len(data)) },
		func(dst []byte, data string) []byte { return hex.AppendEncode(dst, []byte(data)) },
		types.DecodeHex,
	},
}

func findTextForm(name string) (textForm, error) {
	form, ok := textFormsByName[strings.ToLower(name)]
	if !ok {
		return form, pgerr.New(pgerr.InvalidParameterValue, `unrecognized encoding: "%s"`, name)
	}
	return form, nil
}

func encode(data, formName string) (string, error) {
	form, err := findTextForm(formName)
	if err != nil {
		return "", err
	}
	size := form.size(data)
	if types.CheckSize(size) != nil {
		return "", pgerr.New(pgerr.ProgramLimitExceeded, "result of encoding conversion is too large")
	}
	return raw.String(form.encode(make([]byte, 0, size), data)), nil
}

func decode(text, formName string) (string, error) {
	form, err := findTextForm(formName)
	if err != nil {
		return "", err
	}
	return form.decode([]byte(text))
}

func isPlain(b byte) bool { return b != 0 && b < utf8.RuneSelf }

func escapedSize(data string) int {
	size := len(data) + strings.Count(data, `\`)
	for _, b := range []byte(data) {
		if !isPlain(b) {
			size += len("000")
		}
	}
	return size
}

// base64LineBytes is how many bytes make a line of 76 characters.
const base64LineBytes = 57

func base64Size(data string) int {
	return base64.StdEncoding.EncodedLen(len(data)) + len(data)/base64LineBytes
}

func appendBase64(dst []byte, data string) []byte {
	for line := range slices.Chunk([]byte(data), base64LineBytes) {
		if dst = base64.StdEncoding.AppendEncode(dst, line); len(line) == base64LineBytes {
			dst = append(dst, '\n')
		}
	}
	return dst
}

func decodeBase64(text []byte) (string, error) {
	data := make([]byte, base64.StdEncoding.DecodedLen(len(text)))
	if n, err := base64.StdEncoding.Decode(data, text); err == nil {
		return raw.String(data[:n]), nil
	}
	return decodeLooseBase64(string(text))
}

// decodeLooseBase64 takes what PostgreSQL takes beyond the standard: spaces, and groups after the
// first padding, which are cut as that one was.
func decodeLooseBase64(text string) (string, error) {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
	var data []byte
	group, digits, kept := 0, 0, 3
	for _, r := range text {
		digit := strings.IndexRune(alphabet, r)
		switch {
		case strings.ContainsRune(" \t\n\r", r):
			continue
		case r == '=' && kept == 3 && digits < 2:
			return "", pgerr.New(pgerr.InvalidParameterValue, `unexpected "=" while decoding base64 sequence`)
		case r == '=' && kept == 3:
			kept = digits - 1
		case r != '=' && digit < 0:
			return "", pgerr.New(pgerr.InvalidParameterValue, `invalid symbol "%c" found while decoding base64 sequence`, r)
		}
		if group, digits = group<<6|max(digit, 0), digits+1; digits == 4 {
			data = append(data, []byte{byte(group >> 16), byte(group >> 8), byte(group)}[:kept]...)
			group, digits = 0, 0
		}
	}
	if digits > 0 {
		return "", pgerr.New(pgerr.InvalidParameterValue, "invalid base64 end sequence").
			WithHint("Input data is missing padding, is truncated, or is otherwise corrupted.")
	}
	return string(data), nil
}
