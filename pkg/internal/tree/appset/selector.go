package appset

import (
	"fmt"
	"slices"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// selector picks among a generator's sets of parameters. Unlike a label selector it takes any text as a value, such as a URL.
type selector metav1.LabelSelector

// check holds all but the values to the rules of a label selector.
func (s selector) check() error {
	var blank metav1.LabelSelector
	for key := range s.MatchLabels {
		metav1.AddLabelToSelector(&blank, key, "")
	}
	for _, expression := range s.MatchExpressions {
		expression.Values = make([]string, len(expression.Values))
		blank.MatchExpressions = append(blank.MatchExpressions, expression)
	}
	if _, err := metav1.LabelSelectorAsSelector(&blank); err != nil {
		return fmt.Errorf("the selector beside it: %w", err)
	}
	return nil
}

func (s selector) matches(labels map[string]string) bool {
	for key, wanted := range s.MatchLabels {
		if value, found := labels[key]; !found || value != wanted {
			return false
		}
	}
	for _, expression := range s.MatchExpressions {
		value, found := labels[expression.Key]
		isIn := found && slices.Contains(expression.Values, value)
		if !map[string]bool{"In": isIn, "NotIn": !isIn, "Exists": found, "DoesNotExist": !found}[string(expression.Operator)] {
			return false
		}
	}
	return true
}

// flatten names each scalar by its path, with dots.
func flatten(nested object) map[string]string {
	flat := map[string]string{}
	var add func(path string, value any)
	add = func(path string, value any) {
		switch value := value.(type) {
		case object:
			for key, field := range value {
				add(path+"."+key, field)
			}
		case map[string]string:
			for key, field := range value {
				add(path+"."+key, field)
			}
		case []any:
			for i, item := range value {
				add(path+"."+strconv.Itoa(i), item)
			}
		default:
			flat[path] = fmt.Sprint(value)
		}
	}
	for key, value := range nested {
		add(key, value)
	}
	return flat
}
