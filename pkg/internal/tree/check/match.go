package check

import (
	"regexp"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/verify"
)

// positions are what moves in a message while its cause stays: lines, columns and the numbers of folders.
var positions = regexp.MustCompile(`(\bline |\.\w+:)\d+(:\d+)?|\b\d{3,}-`)

// indexes move when an item is put before another.
var indexes = regexp.MustCompile(`\[\d+\]`)

// likeness is what two findings must share to be the same.
type likeness struct {
	severity                              verify.Severity
	rule, cluster, object, field, message string
	application, file                     string
}

func (l *likeness) forgetPlace() {
	l.file, l.field, l.message = "", indexes.ReplaceAllString(l.field, ""), indexes.ReplaceAllString(l.message, "")
}

// unmatched returns the findings that have no counterpart among the old ones, each of which stands for only one.
// A finding stays the same when its file or its item in a list moves, and when its Application takes over from one that is gone.
func unmatched(findings, old []verify.Finding, after *model.Tree) []verify.Finding {
	remains := map[string]bool{}
	for _, unit := range after.Units {
		remains[unit.Name] = true
	}
	findings, old = without(findings, old, func(*likeness) {})
	findings, old = without(findings, old, (*likeness).forgetPlace)
	old = slices.DeleteFunc(old, func(f verify.Finding) bool { return remains[f.Application] })
	findings, _ = without(findings, old, func(l *likeness) {
		l.forgetPlace()
		l.application = ""
	})
	return findings
}

// without pairs off the findings that are alike once blur has had its say, and returns the rest of each list.
func without(these, those []verify.Finding, blur func(*likeness)) (ofThese, ofThose []verify.Finding) {
	keyOf := func(f verify.Finding) likeness {
		key := likeness{f.Severity, f.Rule, f.Cluster, f.Object, f.Field, positions.ReplaceAllString(f.Message, "$1"), f.Application, f.File}
		blur(&key)
		return key
	}
	rest := func(list, others []verify.Finding) []verify.Finding {
		counts := map[likeness]int{}
		for _, f := range others {
			counts[keyOf(f)]++
		}
		return slices.DeleteFunc(slices.Clone(list), func(f verify.Finding) bool {
			key := keyOf(f)
			counts[key]--
			return counts[key] >= 0
		})
	}
	return rest(these, those), rest(those, these)
}
