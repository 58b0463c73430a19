package application

import "github.com/gobwas/glob"

// Matcher compiles one of Argo CD's globs, in which * crosses all but the
// given separators. One that does not compile matches nothing.
func Matcher(pattern string, separators ...rune) func(string) bool {
	compiled, err := glob.Compile(pattern, separators...)
	return func(text string) bool { return err == nil && compiled.Match(text) }
}
