package golang_test

import (
	"context"
	"database/sql"
	"testing"
	"time"

	_ "github.com/jackc/pgx/v5/stdlib"
	"github.com/lib/pq"
	"github.com/pgvector/pgvector-go"
	"github.com/stretchr/testify/require"
)

const schema = `CREATE EXTENSION vector;
CREATE TABLE items (id bigserial PRIMARY KEY, name varchar(20) NOT NULL UNIQUE, price numeric(6,2), tags text[],
	seen timestamptz, raw bytea, embedding vector(3));
CREATE INDEX ON items USING hnsw (embedding vector_cosine_ops)`

func vector(v ...float32) pgvector.Vector { return pgvector.NewVector(v) }

func TestDatabaseSQL(t *testing.T) {
	for _, driver := range []string{"pgx", "postgres"} {
		t.Run(driver, func(t *testing.T) {
			db := open(t, driver, database(t))
			run(t, db, schema)
			upsertAndSearch(t, db)
			rollBack(t, db)
			describe(t, db)

			soon, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
			defer cancel()
			_, err := db.ExecContext(soon, "SELECT pg_sleep(60)")
			require.Error(t, err)
			require.Equal(t, "3", text(t, db, "SELECT count(*) FROM items"))
		})
	}
}

func upsertAndSearch(t *testing.T, db *sql.DB) {
	t.Helper()
	const upsert = `INSERT INTO items (name, price, tags, seen, raw, embedding) VALUES ($1, $2, $3, $4, $5, $6)
		ON CONFLICT (name) DO UPDATE SET embedding = excluded.embedding`
	noon := time.Date(2024, 2, 29, 12, 0, 0, 1000, time.UTC)
	run(t, db, upsert, "cat", 1.5, pq.StringArray{"pet", "a b"}, noon, []byte{0, 255}, vector(0, 0, 1))
	run(t, db, upsert, "dog", "2", pq.StringArray{"pet"}, nil, nil, vector(1, 1, 0))
	run(t, db, upsert, "car", nil, pq.StringArray{}, nil, nil, vector(1, 0, 0))
	run(t, db, upsert, "cat", nil, nil, nil, nil, vector(2, 0, 0))

	var found struct {
		price     string
		tags      pq.StringArray
		seen      time.Time
		raw       []byte
		embedding pgvector.Vector
	}
	row := db.QueryRow("SELECT price, tags, seen, raw, embedding FROM items WHERE $1 = ANY (tags) ORDER BY embedding <=> $2 LIMIT $3",
		"pet", vector(1, 0, 0), 1)
	require.NoError(t, row.Scan(&found.price, &found.tags, &found.seen, &found.raw, &found.embedding))
	require.Equal(t, "1.50", found.price)
	require.Equal(t, pq.StringArray{"pet", "a b"}, found.tags)
	require.Equal(t, noon, found.seen.UTC())
	require.Equal(t, []byte{0, 255}, found.raw)
	require.Equal(t, vector(2, 0, 0), found.embedding)
}

func rollBack(t *testing.T, db *sql.DB) {
	t.Helper()
	tx, err := db.BeginTx(t.Context(), &sql.TxOptions{Isolation: sql.LevelSerializable})
	require.NoError(t, err)
	result, err := tx.Exec("DELETE FROM items WHERE name <> $1", "cat")
	require.NoError(t, err)
	deleted, err := result.RowsAffected()
	require.NoError(t, err)
	require.EqualValues(t, 2, deleted)
	_, err = tx.Exec("INSERT INTO items (name) VALUES ('cat')")
	require.ErrorContains(t, err, `unique constraint "items_name_key"`)
	require.NoError(t, tx.Rollback())
}

func describe(t *testing.T, db *sql.DB) {
	t.Helper()
	rows, err := db.Query("SELECT name, price FROM items")
	require.NoError(t, err)
	defer func() { require.NoError(t, rows.Close()) }()
	columns, err := rows.ColumnTypes()
	require.NoError(t, err)
	length, _ := columns[0].Length()
	precision, scale, _ := columns[1].DecimalSize()
	require.Equal(t, "VARCHAR", columns[0].DatabaseTypeName())
	require.Equal(t, []int64{20, 6, 2}, []int64{length, precision, scale})
	require.NoError(t, rows.Err())
}

func TestLibPQCopiesAndListens(t *testing.T) {
	address := database(t)
	db := open(t, "postgres", address)
	run(t, db, schema)
	listener := pq.NewListener(address, time.Second, time.Second, nil)
	defer func() { require.NoError(t, listener.Close()) }()
	require.NoError(t, listener.Listen("loaded"))

	tx, err := db.Begin()
	require.NoError(t, err)
	load, err := tx.Prepare("COPY items (name, embedding) FROM STDIN")
	require.NoError(t, err)
	for _, row := range [][]any{{"a\tb", vector(1, 2, 3)}, {"c", nil}, {}} {
		_, err = load.Exec(row...)
		require.NoError(t, err)
	}
	require.NoError(t, load.Close())
	_, err = tx.Exec("SELECT pg_notify('loaded', string_agg(name, ',' ORDER BY id)) FROM items")
	require.NoError(t, err)
	require.NoError(t, tx.Commit())
	require.Equal(t, "a\tb,c", (<-listener.Notify).Extra)
}
