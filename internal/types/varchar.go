package types

import (
	"fmt"
	"strings"

	"github.com/pgflat/pgflat/internal/pgerr"
)

const (
	// maxDeclaredLength is the largest n in varchar(n) and char(n).
	maxDeclaredLength = 10 << 20
	// lengthHeader is what a character type's modifier adds to the declared length.
	lengthHeader = 4
)

// Varchar is text with an optional limit on its length.
var Varchar = Define(withLength("varchar", lengthHeader, maxDeclaredLength, storedAsText(Def[string]{
	OID: 1043, ArrayOID: 1015, Name: "varchar", SQLName: "character varying", Category: StringCategory,
	Fit: func(v string, typmod Typmod, explicit bool) (string, error) {
		return limitLength("character varying", v, int(typmod-lengthHeader), explicit)
	},
	Widens: raisesLimit,
})))

func raisesLimit(from, to Typmod) bool { return from != NoTypmod && from <= to }

// withLength gives def a modifier that is one length, stored with header added to it.
func withLength[T any](name string, header, limit int32, def Def[T]) Def[T] {
	def.ParseTypmod = func(modifiers []int32) (Typmod, error) {
		switch {
		case len(modifiers) != 1:
			return 0, pgerr.New(pgerr.InvalidParameterValue, "invalid type modifier")
		case modifiers[0] < 1:
			return 0, pgerr.New(pgerr.InvalidParameterValue, "length for type %s must be at least 1", name)
		case modifiers[0] > limit:
			return 0, pgerr.New(pgerr.InvalidParameterValue, "length for type %s cannot exceed %d", name, limit)
		}
		return modifiers[0] + header, nil
	}
	def.FormatTypmod = func(typmod Typmod) string { return fmt.Sprintf("%s(%d)", def.SQLName, typmod-header) }
	return def
}

// limitLength cuts v to length characters. Only an explicit cast may cut anything but spaces.
func limitLength(typeName, v string, length int, explicit bool) (string, error) {
	if len(v) <= length {
		return v, nil
	}
	end := CharOffset(v, length)
	if !explicit && strings.TrimLeft(v[end:], " ") != "" {
		return "", pgerr.New(pgerr.StringDataRightTruncation, "value too long for type %s(%d)", typeName, length)
	}
	return v[:end], nil
}
