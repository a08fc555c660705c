package format

import (
	"strings"

	"github.com/pgflat/pgflat/internal/pgerr"
)

// The largest number with a Roman numeral, and the length of the longest numeral.
const (
	maxRoman   = 3999
	romanWidth = 15
)

var romanDigits = [...][]string{
	{"", "M", "MM", "MMM"},
	{"", "C", "CC", "CCC", "CD", "D", "DC", "DCC", "DCCC", "CM"},
	{"", "X", "XX", "XXX", "XL", "L", "LX", "LXX", "LXXX", "XC"},
	{"", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"},
}

func roman(n int64) string {
	if n < 1 || n > maxRoman {
		return strings.Repeat("#", romanWidth)
	}
	return romanDigits[0][n/1000] + romanDigits[1][n/100%10] + romanDigits[2][n/10%10] + romanDigits[3][n%10]
}

// parseRoman reads the numeral with which text begins, which must be in its standard form.
func parseRoman(text string) (n int64, rest string, err error) {
	text = strings.TrimLeft(text, spaces)
	length := min(len(text)-len(strings.TrimLeft(text, "IVXLCDMivxlcdm")), romanWidth)
	numeral := strings.ToUpper(text[:length])
	for _, digits := range romanDigits {
		digit := len(digits) - 1
		for !strings.HasPrefix(numeral, digits[digit]) {
			digit--
		}
		n, numeral = 10*n+int64(digit), numeral[len(digits[digit]):]
	}
	if n == 0 || numeral != "" {
		return 0, "", pgerr.New(pgerr.InvalidTextRepresentation, "invalid Roman numeral")
	}
	return n, text[length:], nil
}
