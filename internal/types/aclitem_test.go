package types

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzACLItem(f *testing.F) {
	for _, seed := range []string{"=r/10", `group "17"=a*wd* / 10`, "user", `"`, "5=m/6 x"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var ctx Context
		item, err := parseACLItem(&ctx, []byte(text))
		if err != nil {
			return
		}
		again, err := parseACLItem(&ctx, appendACLItem(&ctx, nil, item))
		require.NoError(t, err)
		require.Equal(t, item, again)
	})
}
