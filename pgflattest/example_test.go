package pgflattest_test

import (
	"context"
	"fmt"
	"log"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/pgflat/pgflat/pgflattest"
)

var t = new(testing.T) // stands for the argument of a test

// show prints the one value that a statement returns.
func show(url, sql string) {
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		log.Fatal(err)
	}
	defer conn.Close(ctx)
	var value any
	if err := conn.QueryRow(ctx, sql).Scan(&value); err != nil {
		log.Fatal(err)
	}
	fmt.Println(value)
}

func ExampleDatabase() {
	show(pgflattest.Database(t), "SELECT count(*) FROM pg_tables WHERE schemaname = 'public'")
	// Output: 0
}

func ExampleFromFiles() {
	schema := pgflattest.FromFiles("testdata/*.sql") // usually a variable of the package

	first, second := schema.Database(t), schema.Database(t)
	show(first, "DELETE FROM places WHERE name = 'north' RETURNING name")
	show(first, "SELECT name FROM places ORDER BY direction <=> '[0.1,1]' LIMIT 1")
	show(second, "SELECT name FROM places ORDER BY direction <=> '[0.1,1]' LIMIT 1")
	// Output:
	// north
	// east
	// north
}

func ExampleFromFunc() {
	schema := pgflattest.FromFunc(func(url string) error {
		fmt.Println("migrating") // with any tool that takes a URL
		ctx := context.Background()
		conn, err := pgx.Connect(ctx, url)
		if err != nil {
			return err
		}
		defer conn.Close(ctx)
		_, err = conn.Exec(ctx, "CREATE TABLE notes (id serial)")
		return err
	})

	for range 2 {
		show(schema.Database(t), "INSERT INTO notes DEFAULT VALUES RETURNING id")
	}
	// Output:
	// migrating
	// 1
	// 1
}
