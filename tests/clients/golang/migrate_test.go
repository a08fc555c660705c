package golang_test

import (
	"testing"
	"testing/fstest"

	"github.com/golang-migrate/migrate/v4"
	_ "github.com/golang-migrate/migrate/v4/database/postgres"
	"github.com/golang-migrate/migrate/v4/source/iofs"
	"github.com/stretchr/testify/require"
)

func TestGolangMigrate(t *testing.T) {
	source, err := iofs.New(fstest.MapFS{
		"1_items.up.sql":   {Data: []byte(schema)},
		"1_items.down.sql": {Data: []byte("DROP TABLE items; DROP EXTENSION vector")},
		"2_stars.up.sql":   {Data: []byte("ALTER TABLE items ADD stars int NOT NULL DEFAULT 3; INSERT INTO items (name) VALUES ('a')")},
		"2_stars.down.sql": {Data: []byte("ALTER TABLE items DROP stars")},
		"3_broken.up.sql":  {Data: []byte("DELETE FROM items;\nSELECT missing FROM items")},
	}, ".")
	require.NoError(t, err)
	address := database(t)
	db := open(t, "postgres", address)
	m, err := migrate.NewWithSourceInstance("iofs", source, address)
	require.NoError(t, err)
	defer m.Close()

	require.ErrorContains(t, m.Up(), `column "missing" does not exist (column 8) in line 2`)
	require.Equal(t, "(3,t)", text(t, db, "SELECT m FROM schema_migrations m"))
	require.Equal(t, "3", text(t, db, "SELECT stars FROM items"))
	require.NoError(t, m.Force(2))
	require.NoError(t, m.Down())
	require.Equal(t, "schema_migrations", text(t, db, "SELECT string_agg(tablename, ',') FROM pg_tables WHERE schemaname = 'public'"))
	require.NoError(t, m.Drop())
}
