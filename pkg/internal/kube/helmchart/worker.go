package helmchart

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/worker"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

const job worker.Job = "helm"

func init() { //nolint:gochecknoinits // only here does any program that links this package become a worker
	gob.Register(map[string]any{})
	gob.Register([]any{})
	job.Serve(func(conn worker.Conn) error {
		var asked request
		if err := conn.Receive(&asked); err != nil {
			return err
		}
		return conn.Send(asked.answer())
	})
}

// TemplateError is the error of a chart that loads and takes the values, but does not render.
type TemplateError string

func (t TemplateError) Error() string { return string(t) }

// Check finds what keeps a chart from being used for a release, short of
// rendering it. If the values break a schema, the error is a SchemaError.
func Check(ctx context.Context, files filetree.Tree, release Release) error {
	_, err := request{Files: files, Release: release, CheckOnly: true}.send(ctx)
	return err
}

// Render is Check, and then returns the documents of "helm template
// --include-crds", CRDs first and the rest by file name.
func Render(ctx context.Context, files filetree.Tree, release Release) ([]Document, error) {
	return request{Files: files, Release: release}.send(ctx)
}

type request struct {
	Files     filetree.Tree
	Release   Release
	CheckOnly bool
}

// reply holds the documents, or one of the reasons why there are none.
type reply struct {
	Documents        []Document
	Violations       SchemaError
	Failure          TemplateError
	Unusable, Excess string
}

func (r request) send(ctx context.Context) ([]Document, error) {
	if err := checkName(r.Release.Name); err != nil {
		return nil, err
	}
	var got reply
	err := job.Run(ctx, func(conn worker.Conn) error {
		if err := conn.Send(r); err != nil {
			return err
		}
		return conn.Receive(&got)
	})
	switch {
	case err != nil:
		return nil, err
	case got.Violations != nil:
		return nil, got.Violations
	case got.Failure != "":
		return nil, got.Failure
	case got.Unusable != "":
		return nil, errors.New(got.Unusable)
	case got.Excess != "":
		return nil, worker.Stopped(ctx, errors.New(got.Excess))
	}
	return got.Documents, nil
}

func (r request) answer() reply {
	restoreEmptyLists(r.Release.Values)
	chart, err := prepare(r.Files, r.Release)
	if violations, ok := errors.AsType[SchemaError](err); ok {
		return reply{Violations: violations}
	} else if err != nil {
		return reply{Unusable: err.Error()}
	} else if r.CheckOnly {
		return reply{}
	}
	documents, err := chart.render()
	if err != nil {
		const longest = 64 << 10 // a template chooses the text
		return reply{Failure: TemplateError(fmt.Sprintf("%.*s", longest, err))}
	}
	if err := checkAmount(documents); err != nil {
		return reply{Excess: err.Error()}
	}
	return reply{Documents: documents}
}

func checkAmount(documents []Document) error {
	var amount yamldoc.Amount
	for _, document := range documents {
		if err := amount.Add([]byte(document.Text)); err != nil {
			return err
		}
	}
	return nil
}

// restoreEmptyLists undoes gob, which makes an empty list a nil one: to a template that is null.
func restoreEmptyLists(value any) any {
	switch value := value.(type) {
	case map[string]any:
		for key, field := range value {
			value[key] = restoreEmptyLists(field)
		}
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = restoreEmptyLists(item)
		}
		return items
	}
	return value
}
