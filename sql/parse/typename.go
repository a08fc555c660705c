package parse

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/pgerr"
)

// TypeName parses text that names a type, as the input of regtype does.
func TypeName(text string) (*pg.TypeName, error) {
	// The library has no entry point for a type, but DROP TYPE takes nothing else.
	statements, err := SQL("DROP TYPE " + text + "\nCASCADE")
	if err == nil && len(statements) == 1 {
		if drop := statements[0].Node.GetDropStmt(); len(drop.Objects) == 1 && !drop.MissingOk && drop.Behavior == pg.DropBehavior_DROP_CASCADE {
			name := drop.Objects[0].GetTypeName()
			name.Location = -1
			return name, nil
		}
	}
	return nil, pgerr.New(pgerr.SyntaxError, `invalid type name "%s"`, text)
}
