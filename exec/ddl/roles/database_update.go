package roles

import (
	"strconv"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/ddl/edit"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

// updateFlags runs a parse.FlagUpdate.
func updateFlags(ed *edit.Editor, n *pg.UpdateStmt) error {
	if !ed.Bind.User.Superuser {
		return pgerr.New(pgerr.InsufficientPrivilege, "permission denied for table pg_database")
	}
	updated := 0
	err := ed.Query(ed.Source, func(batch *types.Batch) error {
		for _, row := range batch.Rows {
			db, err := ed.Database(types.Values[string](batch.Columns[0])[row])
			if err != nil {
				return err
			}
			for i, target := range n.TargetList {
				name, values := target.GetResTarget().Name, batch.Columns[1+i]
				if values.IsNull(int(row)) {
					return pgerr.New(pgerr.NotNullViolation, `null value in column "%s" of relation "pg_database" violates not-null constraint`, name)
				}
				flag := &db.IsTemplate
				if name == "datallowconn" {
					flag = &db.TakesConnections
				}
				*flag = types.Values[bool](values)[row]
			}
			ed.Register(db, false)
			updated++
		}
		return nil
	})
	ed.Tag = "UPDATE " + strconv.Itoa(updated)
	return err
}
