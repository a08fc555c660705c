package builtin

import (
	"github.com/pgflat/pgflat/functions"
)

var families = [][]functions.Builtin{
	// One line for each package.
}
