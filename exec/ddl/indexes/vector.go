package indexes

import (
	"strconv"
	"strings"

	"github.com/pgflat/pgflat/exec/ddl/edit"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/storage/catalog"
)

// indexedDimensions is the most that pgvector's indexes accept of each type.
var indexedDimensions = map[string]int{"vector": 2000, "halfvec": 4000, "bit": 64000, "sparsevec": 1e9}

// checkVectorIndex fails where pgvector would fail to build an index.
func checkVectorIndex(table *catalog.Table, index *catalog.Index) error {
	if index.Method != "hnsw" && index.Method != "ivfflat" {
		return nil
	}
	key := table.KeyExprs(index)[0]
	switch most, known := indexedDimensions[key.Type.Underlying().Name]; {
	case !known:
		return pgerr.New(pgerr.FeatureNotSupported, "type not supported for %s index", index.Method)
	case key.Typmod < 0:
		return pgerr.New(pgerr.InvalidParameterValue, "column does not have dimensions")
	case int(key.Typmod) > most:
		return pgerr.New(pgerr.ProgramLimitExceeded, "column cannot have more than %d dimensions for %s index", most, index.Method)
	case index.Method == "ivfflat" && key.Typmod == 1 && isSpherical(index.Keys[0].Class):
		return pgerr.New(pgerr.InvalidParameterValue, "dimensions must be greater than one for this opclass")
	case index.Method == "hnsw" && integerOption(index, "ef_construction", 64) < 2*integerOption(index, "m", 16):
		return pgerr.New(pgerr.InvalidParameterValue, "ef_construction must be greater than or equal to 2 * m")
	}
	return nil
}

// isSpherical reports whether ivfflat clusters the directions of a class's vectors.
func isSpherical(class string) bool {
	return strings.HasSuffix(class, "_ip_ops") || strings.HasSuffix(class, "_cosine_ops")
}

func integerOption(index *catalog.Index, name string, usual int) int {
	for _, option := range index.Options {
		if text, ok := strings.CutPrefix(option, name+"="); ok {
			value, _ := strconv.ParseFloat(text, 64) // it has been checked
			return int(value)
		}
	}
	return usual
}

// warnOfLittleData gives pgvector's notice, which is about the index that production would have.
func warnOfLittleData(ed *edit.Editor, index *catalog.Index) {
	if index.Method == "ivfflat" && ed.Tx.Newest().Rows(index.Table) < integerOption(index, "lists", 100) {
		ed.Notify(pgerr.Notice(pgerr.SuccessfulCompletion, "ivfflat index created with little data").
			WithDetail("This will cause low recall.").WithHint("Drop the index until the table has more data."))
	}
}
