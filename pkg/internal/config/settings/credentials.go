package settings

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/values"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

// checkCredentials refuses a flag's value that must not be committed. It never repeats the value.
// Beside it are the flag's other values, which may name what it sets.
func checkCredentials(flag, value string, beside ...string) error {
	const remedy = "keep it in a Secret and give the chart that Secret's name, or leave this flag out of the run that saves"
	parsed := parseValue(flag, value)
	if len(parsed) == 0 && looksSecret(value) {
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

func holdsCredential(path string, value *values.Value) bool {
	// As in a container's env.
	if name := value.Field("name").Text(); name != "" && holdsCredential(name, value.Field("value")) {
		return true
	}
	for key, field := range value.Fields() {
		if holdsCredential(path+"."+key, field) {
			return true
		}
	}
	_, isBool := value.Bool()
	return looksSecret(value.Text()) || (value.Text() != "" && !isBool && namesCredential(path)) ||
		slices.ContainsFunc(value.Items(), func(item *values.Value) bool { return holdsCredential(path, item) })
}

// namesCredential tells adminPassword from existingSecret and passwordSecretKey, which only say where one is.
func namesCredential(path string) bool {
	credential := regexp.MustCompile(`(?i)(pass(word|wd|phrase)|token|(api|access|private|secret|license|auth|encryption)[_-]?key|(client|shared|webhook|jwt)[_-]?secret)$`)
	reference := regexp.MustCompile(`(?i)existing|secret(key)?ref|secretkeys\.|(password|token)secretkey$`)
	return credential.MatchString(path) && !reference.MatchString(path)
}

// looksSecret knows a URL with a password or a token, a private key, and tokens that say what they are.
func looksSecret(text string) bool {
	return regexp.MustCompile(`://([^/@\s]*:[^/@\s]+|\w{32,})@|://\S*[?&]\w*(?i:token|password|secret|sig|signature|key|credential)=|PRIVATE KEY( BLOCK)?-----|` +
		`\b(gh[pousr]_|github_pat_|glpat-|nvapi-|hf_|xox[abp]-)[\w-]{16,}|\bAKIA[A-Z0-9]{16}\b|\beyJ[\w-]+\.eyJ[\w-]+\.`).MatchString(text)
}
