package appset

import (
	"fmt"
	"slices"
	"strconv"
)

// selector is a label selector. Unlike Kubernetes' own it takes any text as a value, such as a URL.
type selector struct {
	MatchLabels      map[string]string `json:"matchLabels"`
	MatchExpressions []struct {
		Key      string   `json:"key"`
		Operator string   `json:"operator"`
		Values   []string `json:"values"`
	} `json:"matchExpressions"`
}

func (s selector) isEmpty() bool { return len(s.MatchLabels)+len(s.MatchExpressions) == 0 }

func (s selector) check() error {
	for _, expression := range s.MatchExpressions {
		takesValues, known := map[string]bool{"In": true, "NotIn": true, "Exists": false, "DoesNotExist": false}[expression.Operator]
		if !known || takesValues != (len(expression.Values) > 0) {
			return fmt.Errorf("the selector on %s needs In or NotIn with values, or Exists or DoesNotExist without", expression.Key)
		}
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
		if !map[string]bool{"In": isIn, "NotIn": !isIn, "Exists": found, "DoesNotExist": !found}[expression.Operator] {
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
