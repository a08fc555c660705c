// Package sharding sets up PostgreSQL as the coordinator of some pgflat servers, with the scripts in
// this folder. The tests and the benchmark use it; docs/scaling.md does the same with psql.
package sharding

import (
	"context"
	_ "embed"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
)

var (
	//go:embed shard.sql
	shardScript string
	//go:embed coordinator.sql
	coordinatorScript string
)

// SetUp creates the table items, for vectors of dim dimensions, in empty databases: that of the
// coordinator, and those of the shards, which it must be able to reach at the same addresses.
func SetUp(ctx context.Context, dim int, coordinator *pgx.Conn, shards ...*pgx.Conn) error {
	sized := strings.NewReplacer("vector(384)", fmt.Sprintf("vector(%d)", dim))
	if _, err := coordinator.Exec(ctx, sized.Replace(coordinatorScript)); err != nil {
		return err
	}
	for i, shard := range shards {
		if _, err := shard.Exec(ctx, sized.Replace(shardScript)); err != nil {
			return err
		}
		c := shard.Config()
		_, err := coordinator.Exec(ctx, "CALL attach_shard($1, $2, $3, $4, $5, $6, $7)", i, len(shards), c.Host, c.Port, c.Database, c.User, c.Password)
		if err != nil {
			return err
		}
	}
	return nil
}
