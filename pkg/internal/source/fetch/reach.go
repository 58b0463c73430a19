package fetch

import (
	"errors"
	"net/http"
	"slices"
)

// unreachableError is a cause that says nothing of what was asked for: the server is not there, or will not answer us.
type unreachableError struct{ error }

func (u unreachableError) Unwrap() error { return u.error }

// answered is the cause for a server's status. Only two say that a thing does not exist.
func answered(status int, remedy string) error {
	err := errors.New(statusText(status))
	if status != http.StatusNotFound && status != http.StatusGone {
		err = unreachableError{err}
	}
	return advised{err, remedy}
}

// IsOutOfReach reports whether all that err holds are failures to fetch what may well exist, which
// a run with a network, credentials or a warm cache could get.
func IsOutOfReach(err error) bool {
	switch err := err.(type) { //nolint:errorlint // each of joined errors must be so, and not just one
	case *Error:
		return errors.Is(err, ErrOffline) || errors.As(err, new(unreachableError))
	case interface{ Unwrap() []error }:
		return !slices.ContainsFunc(err.Unwrap(), func(each error) bool { return !IsOutOfReach(each) })
	case interface{ Unwrap() error }:
		return IsOutOfReach(err.Unwrap())
	}
	return false
}
