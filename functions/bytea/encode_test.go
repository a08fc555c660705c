package bytea

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzTextForms(f *testing.F) {
	f.Add(strings.Repeat("\x00\\a\xff", 30))
	f.Add("YW Jj\nZA==")
	f.Fuzz(func(t *testing.T, data string) {
		for name, form := range textFormsByName {
			text, err := encode(data, name)
			require.NoError(t, err)
			require.Len(t, text, form.size(data))
			back, err := decode(text, name)
			require.NoError(t, err)
			require.Equal(t, data, back)
			if decoded, err := decode(data, name); err == nil {
				require.LessOrEqual(t, len(decoded), len(data))
			}
		}
	})
}
