package problem

import (
	"fmt"
	"strings"
)

// remedyLead sets a remedy off from its message.
const remedyLead = "\n  fix: "

// Advise adds a remedy to a failure that is not about bad input.
func Advise(err error, remedy string) error { return fmt.Errorf("%w%s%s", err, remedyLead, remedy) }

// Split returns the text of any error up to its first remedy, and the rest.
func Split(err error) (message, remedy string) {
	message, remedy, _ = strings.Cut(err.Error(), remedyLead)
	return message, remedy
}
