package parse

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestATextIsSharedOnceItHasComeTwice(t *testing.T) {
	var trees [3][]Statement
	for i := range trees {
		var err error
		trees[i], err = Shared("SELECT 'twice'")
		require.NoError(t, err)
	}
	require.NotSame(t, trees[0][0].Node, trees[1][0].Node)
	require.Same(t, trees[1][0].Node, trees[2][0].Node)
}

func TestSharedTreesAreRightAndBounded(t *testing.T) {
	var clients sync.WaitGroup
	for range 4 {
		clients.Go(func() {
			for i := range 3 * sharedSlots {
				statements, err := Shared(fmt.Sprint("SELECT ", i/2, strings.Repeat(" ", 500)))
				if assert.NoError(t, err) {
					value := statements[0].Node.GetSelectStmt().TargetList[0].GetResTarget().Val
					assert.EqualValues(t, i/2, value.GetAConst().GetIval().GetIval())
				}
			}
		})
	}
	clients.Wait()
	var kept int64
	for i := range shared.slots {
		kept += shared.slots[i].kept.Load().size()
	}
	require.Equal(t, kept, shared.bytes.Load())
	require.InDelta(t, sharedBytes-longestShared, kept, longestShared)
}
