package builtin

import (
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/functions/aggregate"
	"github.com/pgflat/pgflat/functions/array"
	"github.com/pgflat/pgflat/functions/bitstring"
	"github.com/pgflat/pgflat/functions/bytea"
	"github.com/pgflat/pgflat/functions/format"
	"github.com/pgflat/pgflat/functions/fulltext"
	"github.com/pgflat/pgflat/functions/inspect"
	"github.com/pgflat/pgflat/functions/json"
	"github.com/pgflat/pgflat/functions/network"
	"github.com/pgflat/pgflat/functions/number"
	"github.com/pgflat/pgflat/functions/pattern"
	"github.com/pgflat/pgflat/functions/sequence"
	"github.com/pgflat/pgflat/functions/system"
	"github.com/pgflat/pgflat/functions/temporal"
	"github.com/pgflat/pgflat/functions/text"
	"github.com/pgflat/pgflat/functions/uuid"
	"github.com/pgflat/pgflat/functions/vector"
	"github.com/pgflat/pgflat/functions/window"
)

var families = [][]functions.Builtin{
	// One line for each package.
	selfContained(text.Functions),
	vector.Builtins,
	system.Builtins,
	inspect.Builtins,
	sequence.Builtins,
	window.Builtins,
	selfContained(temporal.Builtins),
	selfContained(format.Builtins),
	aggregate.Builtins,
	number.Builtins,
	selfContained(array.Builtins),
	selfContained(json.Builtins),
	pattern.Functions,
	selfContained(bytea.Functions),
	bytea.Senders(),
	bitstring.Functions,
	functions.DerivedComparisons(),
	uuid.Functions,
	network.Functions,
	fulltext.Builtins,
}

// selfContained marks a family that never asks anything of the session.
func selfContained(family []functions.Builtin) []functions.Builtin {
	for i := range family {
		family[i].SelfContained = true
	}
	return family
}
