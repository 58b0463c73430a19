package values

import (
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// SetFile is like SetJSON, with the value in a YAML or JSON file.
const SetFile Flag = "set-file"

// ParseFileSetting reads component:path=FILE. Its setting still needs ReadValue.
func ParseFileSetting(text string) (setting Setting, file string, err error) {
	setting.Flag = SetFile
	target := splitUnescaped(text, '=')[0]
	if setting.Component, setting.Path, err = ParseTarget(target); err != nil {
		return setting, "", err
	}
	if file = strings.TrimPrefix(text[len(target):], "="); file == "" {
		return setting, "", problem.New(problem.Position{}, "no file is named", "write component:path=FILE")
	}
	return setting, file, nil
}

// ReadValue takes the setting's value from the text of a file.
func (s *Setting) ReadValue(name string, text []byte) error {
	place, err := yamldoc.ParseOne(name, text, yamldoc.Kubernetes)
	if err != nil {
		return err
	}
	if place.Node == nil {
		return problem.New(place.Position(), "the file holds no value", "write one in YAML or JSON")
	}
	var problems problem.List
	s.Value = fromNode(place.Node, func(line int) Origin { return Origin{At: problem.Position{File: name, Line: line}} }, &problems)
	noteForMessages(s.Path.String(), s.Value)
	return problems.Err()
}
