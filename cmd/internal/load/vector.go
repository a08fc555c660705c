package load

import (
	"encoding/binary"
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/x448/float16"

	"github.com/pgflat/pgflat/cmd/internal/datafile"
	"github.com/pgflat/pgflat/internal/types"
)

// elision stands for the middle of a long array that NumPy or PyTorch has printed.
const elision = "..."

var errElided = errors.New(`the vector was printed with "..." in place of most of its numbers, which are lost: ` +
	"write the file again from array.tolist(), or as Parquet")

// listItems returns the items of a list as JSON, SQL, Python, NumPy or PyTorch prints it, or nil.
func listItems(s string) []string {
	s = strings.TrimSpace(s)
	if call, arguments, ok := strings.Cut(s, "(["); ok && (call == "array" || call == "tensor") {
		list, rest, _ := strings.Cut(arguments, "]")
		if !strings.HasSuffix(rest, ")") || strings.Contains(rest, "[") {
			return nil
		}
		s = "[" + list + "]"
	}
	if len(s) < 2 || !slices.Contains([]string{"[]", "{}", "()"}, s[:1]+s[len(s)-1:]) {
		return nil
	}
	// Commas part the items, or white space does, but never both: [0,5 1,5] is not four numbers.
	s = s[1 : len(s)-1]
	if !strings.Contains(s, ",") {
		return strings.Fields(s)
	}
	items := strings.Split(s, ",")
	for i, item := range items {
		if items[i] = strings.TrimFunc(item, unicode.IsSpace); strings.HasPrefix(items[i], "np.float") {
			_, number, _ := strings.Cut(items[i], "(")
			items[i] = strings.TrimSuffix(number, ")")
		}
	}
	return items
}

// parseVector reads any spelling of a vector.
func parseVector(scratch []float32, s string) ([]float32, error) {
	parse := types.VectorSpace.ParseComponents
	if strings.HasPrefix(s, "[") && !strings.Contains(s, ",") {
		if v, err := parse(scratch, withCommas(s)); err == nil {
			return v, nil
		}
	}
	v, err := parse(scratch, datafile.Bytes(s))
	if err == nil {
		return v, nil
	}
	switch items := listItems(s); {
	case slices.Contains(items, elision):
		return nil, errElided
	case slices.Contains(items, "null"):
		return nil, errors.New("the vector has a null in it")
	case items != nil:
		return parse(scratch, []byte("["+strings.Join(items, ",")+"]"))
	}
	return nil, err
}

// withCommas is the short way from a list as NumPy prints it to one that SQL reads.
func withCommas(list string) []byte {
	text, last := []byte(list), 0
	for i := 2; i < len(text); i++ {
		if b := list[i]; (b == ' ' || b == '\n' || b == '\r') && list[i-1] > ' ' {
			text[i], last = ',', i
		}
	}
	if last > 0 && strings.TrimSpace(list[last:]) == "]" {
		text[last] = ' '
	}
	return text
}

// components returns the numbers of a vector, perhaps in scratch.
func components(scratch []float32, v datafile.Value) ([]float32, error) {
	if !v.Packed() {
		return parseVector(scratch, v.Data)
	}
	scratch = slices.Grow(scratch[:0], v.Len())[:v.Len()]
	v.Float32s(scratch)
	return scratch, types.VectorSpace.CheckDimensions(len(scratch))
}

// appendVector leaves it to the server to refuse what is not finite.
func appendVector(dst []byte, v []float32, half bool) []byte {
	if !half {
		return types.Vector.Def().AppendBinary(nil, dst, v)
	}
	dst = binary.BigEndian.AppendUint32(dst, uint32(len(v))<<16)
	for _, x := range v {
		dst = binary.BigEndian.AppendUint16(dst, float16.Fromfloat32(x).Bits())
	}
	return dst
}
