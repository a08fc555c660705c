package bytea

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/ctype"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

var conversions = []functions.Builtin{
	functions.Strict3("convert", types.Bytea, types.Name, types.Name, types.Bytea, convert).Stable(),
	functions.Strict2("convert_from", types.Bytea, types.Name, types.Text, func(data, from string) (string, error) {
		return convert(data, from, "UTF8")
	}).Stable(),
	functions.Strict2("convert_to", types.Text, types.Name, types.Bytea, func(text, to string) (string, error) {
		return convert(text, "UTF8", to)
	}).Stable(),
	functions.Strict2("length", types.Bytea, types.Name, types.Int4, encodedLength).Stable(),
}

// charset is a character encoding. One without a table is UTF8 or SQL_ASCII.
type charset struct {
	name    string
	aliases string
	table   *charmap.Charmap
}

var (
	utf8Charset = &charset{"UTF8", "unicode", nil}
	// anyBytes gives no meaning to bytes past ASCII, so nothing is converted to or from it.
	anyBytes = &charset{"SQL_ASCII", "", nil}

	charsets = []*charset{
		utf8Charset, anyBytes,
		{"LATIN1", "iso88591", charmap.ISO8859_1}, {"LATIN2", "iso88592", charmap.ISO8859_2},
		{"LATIN3", "iso88593", charmap.ISO8859_3}, {"LATIN4", "iso88594", charmap.ISO8859_4},
		{"LATIN5", "iso88599", charmap.ISO8859_9}, {"LATIN6", "iso885910", charmap.ISO8859_10},
		{"LATIN7", "iso885913", charmap.ISO8859_13}, {"LATIN8", "iso885914", charmap.ISO8859_14},
		{"LATIN9", "iso885915", charmap.ISO8859_15}, {"LATIN10", "iso885916", charmap.ISO8859_16},
		{"ISO_8859_5", "", charmap.ISO8859_5}, {"ISO_8859_6", "", charmap.ISO8859_6},
		{"ISO_8859_7", "", charmap.ISO8859_7}, {"ISO_8859_8", "", charmap.ISO8859_8},
		{"KOI8R", "koi8", charmap.KOI8R},
		{"WIN866", "alt windows866", charmap.CodePage866}, {"WIN874", "windows874", charmap.Windows874},
		{"WIN1250", "windows1250", charmap.Windows1250}, {"WIN1251", "win windows1251", charmap.Windows1251},
		{"WIN1252", "windows1252", charmap.Windows1252}, {"WIN1253", "windows1253", charmap.Windows1253},
		{"WIN1254", "windows1254", charmap.Windows1254}, {"WIN1255", "windows1255", charmap.Windows1255},
		{"WIN1256", "windows1256", charmap.Windows1256}, {"WIN1257", "windows1257", charmap.Windows1257},
		{"WIN1258", "abc tcvn tcvn5712 vscii windows1258", charmap.Windows1258},
	}
	unsupportedCharsets = strings.Fields(`big5 euccn eucjis2004 eucjp euckr euctw gb18030 gbk johab koi8u mskanji muleinternal
		shiftjis shiftjis2004 sjis uhc win932 win936 win949 win950 windows932 windows936 windows949 windows950`)

	charsetsByKey = indexCharsets()
)

// charsetKey drops from a name what does not count: case and punctuation.
func charsetKey(name string) string {
	return strings.Map(func(r rune) rune {
		if r >= utf8.RuneSelf || !ctype.IsAlnum(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

func indexCharsets() map[string]*charset {
	index := map[string]*charset{}
	for _, c := range charsets {
		for name := range strings.FieldsSeq(c.name + " " + c.aliases) {
			index[charsetKey(name)], index[name] = c, c
		}
	}
	return index
}

// findCharset's role starts the complaint about an unknown name.
func findCharset(role, name string) (*charset, error) {
	if c, ok := charsetsByKey[name]; ok { // as it is usually spelt
		return c, nil
	}
	key := charsetKey(name)
	if c, ok := charsetsByKey[key]; ok {
		return c, nil
	}
	if slices.Contains(unsupportedCharsets, key) {
		return nil, pgerr.Unsupported(`encoding "` + name + `"`)
	}
	return nil, pgerr.New(pgerr.InvalidParameterValue, `invalid %s name "%s"`, role, name)
}

func (c *charset) check(data string) error {
	switch {
	case c == utf8Charset:
		return types.CheckEncoding([]byte(data))
	case strings.Contains(data, "\x00"):
		return pgerr.New(pgerr.CharacterNotInRepertoire, `invalid byte sequence for encoding "%s": 0x00`, c.name)
	}
	return nil
}

// isControl reports whether r is one of the controls past ASCII, in an ISO encoding. There they
// stand for themselves, which the tables leave out.
func (c *charset) isControl(r rune) bool {
	return unicode.IsControl(r) && strings.HasPrefix(c.table.String(), "ISO")
}

func encodedLength(data, name string) (int32, error) {
	c, err := findCharset("encoding", name)
	if err != nil {
		return 0, err
	}
	if c == utf8Charset {
		return int32(utf8.RuneCountInString(data)), c.check(data)
	}
	return int32(len(data)), c.check(data)
}

func convert(data, fromName, toName string) (string, error) {
	from, fromErr := findCharset("source encoding", fromName)
	to, toErr := findCharset("destination encoding", toName)
	if err := cmp.Or(fromErr, toErr); err != nil {
		return "", err
	}
	if err := from.check(data); err != nil {
		return "", err
	}
	switch {
	case from == to || to == anyBytes || data == "":
		return data, nil
	case from == anyBytes:
		return data, to.check(data)
	case from == utf8Charset:
		return to.encode(data)
	case to == utf8Charset:
		return from.decode(data)
	}
	return "", pgerr.Unsupported("conversion from " + from.name + " to " + to.name)
}

func untranslatable(character string, from, to *charset) error {
	return pgerr.New(pgerr.UntranslatableCharacter, `character with byte sequence % #x in encoding "%s" has no equivalent in encoding "%s"`,
		character, from.name, to.name)
}

func (c *charset) encode(text string) (string, error) {
	data := make([]byte, 0, len(text))
	for _, r := range text {
		b, ok := c.table.EncodeRune(r)
		if c.isControl(r) {
			b = byte(r)
		} else if !ok {
			return "", untranslatable(string(r), utf8Charset, c)
		}
		data = append(data, b)
	}
	return string(data), nil
}

func (c *charset) decode(data string) (string, error) {
	if err := types.CheckSize(3 * len(data)); err != nil {
		return "", err
	}
	var text strings.Builder
	for i, b := range []byte(data) {
		r := c.table.DecodeByte(b)
		if c.isControl(rune(b)) {
			r = rune(b)
		} else if r == utf8.RuneError {
			return "", untranslatable(data[i:i+1], c, utf8Charset)
		}
		text.WriteRune(r)
	}
	return text.String(), nil
}
