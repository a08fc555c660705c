package ddl

import (
	"strconv"
	"strings"
)

const maxNameBytes = 63

// chooseName returns owner_detail_label, numbered if need be. As in PostgreSQL, the longer of owner
// and detail is shortened until the name fits.
func chooseName(owner, detail, label string, taken func(string) bool) string {
	for n, suffix := 1, "_"+label; ; n, suffix = n+1, "_"+label+strconv.Itoa(n) {
		first, second, room := owner, detail, maxNameBytes-len(suffix)-min(len(detail), 1)
		for len(first)+len(second) > room {
			if len(first) > len(second) {
				first = first[:len(first)-1]
			} else {
				second = second[:len(second)-1]
			}
		}
		if detail != "" {
			first += "_" + second
		}
		if name := strings.ToValidUTF8(first, "") + suffix; !taken(name) {
			return name
		}
	}
}
