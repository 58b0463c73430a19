package settings

import (
	"cmp"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/credential"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/values"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

// checkCredentials refuses a flag's value that must not be committed. It never repeats the value.
// Beside it are the flag's other values, which may name what it sets.
func checkCredentials(flag, value string, beside ...string) error {
	const remedy = "keep it in a Secret and give the chart that Secret's name, or leave this flag out of the run that saves"
	parsed := parseValue(flag, value)
	if len(parsed) == 0 && holdsLogin(value) {
		return problem.New(problem.Flag(flag), "holds a credential, which --save-config would put in Git", "remove it; aicr takes credentials from Helm's, Docker's and Git's settings")
	}
	var problems problem.List
	// As in env[0].name=TOKEN,env[0].value=abc.
	names := map[string]string{}
	for _, text := range append([]string{value}, beside...) {
		for _, setting := range parseValue(flag, text) {
			if item, isName := strings.CutSuffix(setting.At().String(), "].name"); isName {
				names[item+"].value"] = setting.Value.Text()
			}
		}
	}
	for _, setting := range parsed {
		if holdsCredential(cmp.Or(names[setting.At().String()], setting.Path.String()), setting.Value) {
			problems.Add(setting.At(), "holds a credential, which --save-config would put in Git", remedy)
		}
	}
	return problems.Err()
}

// HoldsCredential reports whether an item of --set or its kin gives one.
func (i Item) HoldsCredential() bool {
	_, path, _ := strings.Cut(i.Subject, ":")
	value, _ := values.Parse("", []byte(i.Value), false)
	return holdsCredential(path, values.String(i.Value, values.Origin{})) || holdsCredential(path, value)
}

// holdsLogin is for a flag that sets no value, where token=a is a label.
func holdsLogin(text string) bool {
	kind := credential.InText(text)
	return kind != "" && (kind != credential.Named || strings.Contains(text, "://"))
}

// holdsCredential reports whether value, at a dotted path or under the name of a variable, is one.
func holdsCredential(path string, value *values.Value) bool {
	_, at, err := values.ParseTarget("any:" + path)
	if err != nil {
		at = values.Keys(path)
	}
	return value != nil && len(credential.Find((*values.Value)(nil).With(at, value).Node())) > 0
}
