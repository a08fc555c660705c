package parse

import (
	"hash/maphash"
	"strings"
	"sync/atomic"

	pg "github.com/pganalyze/pg_query_go/v6"
)

// A third of a tree is names, and an application uses the same few in all its statements. Their nodes have
// no location and are never changed, so all trees share those of recent names.
var recentNames [2048]atomic.Pointer[nameNodes]

type nameNodes struct {
	node    pg.Node
	wrapper pg.Node_String_
	name    pg.String
}

// nameNode is pg.MakeStrNode on a copy of name, as one that the catalog keeps must not hold on to a script.
func nameNode(name string) *pg.Node {
	const longestShared = 64
	slot := &recentNames[maphash.String(sharedSeed, name[:min(len(name), longestShared)])%uint64(len(recentNames))]
	n := slot.Load()
	if n == nil || n.name.Sval != name {
		n = new(nameNodes)
		if n.node.Node, n.wrapper.String_, n.name.Sval = &n.wrapper, &n.name, strings.Clone(name); len(name) <= longestShared {
			slot.Store(n)
		}
	}
	return &n.node
}
