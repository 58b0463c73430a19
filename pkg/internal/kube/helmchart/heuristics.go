package helmchart

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
)

// Chance is what may make one render differ from the next.
type Chance struct {
	// ReadsClock is true if now is called, so that two renders within a second can agree by chance.
	ReadsClock bool
	// MayDraw is true if a function that draws a random value is named, though perhaps never called.
	MayDraw bool
}

// ChanceIn looks through a chart's files, or values, any of which may go through tpl.
func ChanceIn(files filetree.Tree) (chance Chance) {
	word := regexp.MustCompile(`now\b`) // far quicker to rule out, and not in "unknown"
	call := regexp.MustCompile(`\{\{[^}"/]*\bnow\b|[( ]now[ )|][^{]*\}\}`)
	draws := strings.Fields("randAlpha randAscii randNumeric randBytes randInt uuidv4 shuffle genCA genSelfSigned genSigned genPrivateKey htpasswd bcrypt encryptAES")
	for name, file := range files {
		if !IsInCRDsFolder(name) && !strings.HasSuffix(name, "NOTES.txt") && !strings.HasSuffix(name, ".md") && bytes.Contains(file.Data, []byte("{{")) {
			chance.ReadsClock = chance.ReadsClock || (word.Match(file.Data) && call.Match(file.Data))
			chance.MayDraw = chance.MayDraw || slices.ContainsFunc(draws, func(function string) bool { return bytes.Contains(file.Data, []byte(function)) })
		}
	}
	return chance
}
