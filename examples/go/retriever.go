// Package retriever finds a team's passages that are closest in meaning to a question.
package retriever

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/pgvector/pgvector-go"
)

// A Retriever works on the table in schema.sql.
type Retriever struct {
	Conn  *pgx.Conn
	Embed func(text string) []float32
}

// A Hit is a passage and its cosine similarity to the question.
type Hit struct {
	Body       string
	Similarity float64
}

// Add stores a passage.
func (r Retriever) Add(ctx context.Context, team, body string) error {
	_, err := r.Conn.Exec(ctx, "INSERT INTO passages (team, body, embedding) VALUES ($1, $2, $3)",
		team, body, pgvector.NewVector(r.Embed(body)))
	return err
}

// Search returns up to limit passages that have something to do with the question, best first.
func (r Retriever) Search(ctx context.Context, team, question string, limit int) ([]Hit, error) {
	rows, _ := r.Conn.Query(ctx, `
		SELECT body, 1 - (embedding <=> $2)
		FROM passages
		WHERE team = $1 AND embedding <=> $2 < 1
		ORDER BY embedding <=> $2
		LIMIT $3`, team, pgvector.NewVector(r.Embed(question)), limit)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Hit])
}
