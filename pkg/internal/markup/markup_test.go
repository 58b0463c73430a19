package markup

import (
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestShellTakesTextAsOneWord(t *testing.T) {
	for _, text := range []string{"plain/a.yaml", "", "a b", "it's", "$(echo x)", "`x`", "a\nb", "*", "~", "é;", `\"`} {
		out, err := exec.CommandContext(t.Context(), "sh", "-c", "printf '[%s]' "+Shell(text)).Output()
		require.NoError(t, err)
		require.Equal(t, "["+text+"]", string(out))
	}
}

func TestMarkdownAndMermaidTakeTextAsText(t *testing.T) {
	require.Equal(t, "`` a`b\\|<c>\\n ``", Cell("a`b|<c>\n"))
	require.Equal(t, `\[a\](b) \<i\> \*`, Text("[a](b) <i> *"))
	require.Equal(t, "````sh\n```\n````\n", Block("sh", "```\n"))
	require.Equal(t, "a#34;#93; --#62; b#10;", Mermaid("a\"] --> b\n"))
}
