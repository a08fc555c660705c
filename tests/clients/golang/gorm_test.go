package golang_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/pgvector/pgvector-go"
	"github.com/stretchr/testify/require"
	"gorm.io/driver/postgres"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"
	"gorm.io/gorm/logger"
)

type Author struct {
	gorm.Model
	Name  string `gorm:"size:40;unique;not null;comment:as printed"`
	Notes []Note `gorm:"constraint:OnDelete:CASCADE"`
}

type Note struct {
	ID        uint
	AuthorID  uint
	Title     string          `gorm:"uniqueIndex"`
	Stars     int32           `gorm:"default:3;check:stars > 0"`
	Embedding pgvector.Vector `gorm:"type:vector(3)"`
}

// changes records the statements that alter the schema.
type changes struct {
	logger.Interface
	statements []string
}

func (c *changes) Trace(_ context.Context, _ time.Time, statement func() (string, int64), _ error) {
	if text, _ := statement(); strings.HasPrefix(text, "ALTER") || strings.HasPrefix(text, "CREATE") {
		c.statements = append(c.statements, text)
	}
}

func TestGORM(t *testing.T) {
	log := &changes{Interface: logger.Discard}
	db, err := gorm.Open(postgres.New(postgres.Config{Conn: open(t, "pgx", database(t))}), &gorm.Config{Logger: log, TranslateError: true})
	require.NoError(t, err)
	require.NoError(t, db.Exec("CREATE EXTENSION vector").Error)
	require.NoError(t, db.AutoMigrate(&Author{}, &Note{}))
	log.statements = nil
	require.NoError(t, db.AutoMigrate(&Author{}, &Note{}))
	require.Empty(t, log.statements, "the catalog must match the models")

	ann := Author{Name: "ann", Notes: []Note{{Title: "a", Embedding: vector(0, 0, 1)}, {Title: "b", Embedding: vector(1, 1, 0)}}}
	require.NoError(t, db.Create(&ann).Error)
	require.ErrorIs(t, db.Create(&Author{Name: "ann"}).Error, gorm.ErrDuplicatedKey)
	upsert := clause.OnConflict{Columns: []clause.Column{{Name: "title"}}, DoUpdates: clause.AssignmentColumns([]string{"embedding"})}
	require.NoError(t, db.Clauses(upsert).Create(&Note{AuthorID: ann.ID, Title: "a", Embedding: vector(1, 0, 0)}).Error)

	undo := errors.New("undo")
	require.ErrorIs(t, db.Transaction(func(tx *gorm.DB) error {
		require.NoError(t, tx.Unscoped().Delete(&ann).Error)
		return undo
	}), undo)

	var nearest []Note
	order := clause.OrderBy{Expression: clause.Expr{SQL: "embedding <=> ?", Vars: []any{vector(2, 0, 0)}}}
	require.NoError(t, db.Where("stars IN ?", []int{3, 4}).Clauses(order).Limit(1).Find(&nearest).Error)
	require.Equal(t, []Note{{ID: 1, AuthorID: ann.ID, Title: "a", Stars: 3, Embedding: vector(1, 0, 0)}}, nearest)
	introspect(t, db.Migrator())
}

func introspect(t *testing.T, migrator gorm.Migrator) {
	t.Helper()
	tables, err := migrator.GetTables()
	require.NoError(t, err)
	require.ElementsMatch(t, []string{"authors", "notes"}, tables)
	indexes, err := migrator.GetIndexes(&Note{})
	require.NoError(t, err)
	require.Len(t, indexes, 1)
	require.Equal(t, []string{"title"}, indexes[0].Columns())
	columns, err := migrator.ColumnTypes(&Note{})
	require.NoError(t, err)
	spelled, _ := columns[4].ColumnType()
	require.Equal(t, "vector(3)", spelled)
	require.True(t, migrator.HasConstraint(&Author{}, "Notes"))
	require.NoError(t, migrator.DropTable(&Author{}, &Note{}))
	require.False(t, migrator.HasTable(&Note{}))
}
