// Package jsonnet evaluates Jsonnet in a worker, with nothing in reach but the files it is handed.
package jsonnet

import (
	"context"
	"errors"
	"fmt"
	"path"

	"github.com/google/go-jsonnet"

	"github.com/aicr-bundler/aicr/pkg/internal/worker"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

const job worker.Job = "jsonnet"

func init() { job.Serve(serve) } //nolint:gochecknoinits // only here does any program that links this package become a worker

// Program is a file to evaluate, and its arguments.
type Program struct {
	File string
	// Libraries are searched, last first, for an import that is not beside its importer.
	Libraries     []string
	ExtVars, TLAs []Variable
}

// Variable is a string or, with Code, an expression.
type Variable struct {
	Name  string `json:"name"`
	Value string `json:"value"`
	Code  bool   `json:"code"`
}

// call is a worker's request for a file or, with none, the end of its work.
type call struct{ Read, JSON, Failure string }

type answer struct {
	Data  []byte
	Found bool
}

// Evaluate returns the program's value as JSON. It gets every file from read.
func Evaluate(ctx context.Context, program Program, read func(name string) ([]byte, error)) ([]byte, error) {
	var last call
	err := job.Run(ctx, func(conn worker.Conn) error {
		for message := any(program); ; {
			last = call{}
			if err := errors.Join(conn.Send(message), conn.Receive(&last)); err != nil || last.Read == "" {
				return err
			}
			data, err := read(last.Read)
			message = answer{Data: data, Found: err == nil}
		}
	})
	if err == nil && last.Failure != "" {
		err = fmt.Errorf("jsonnet: %s", last.Failure)
	}
	return []byte(last.JSON), err
}

func serve(conn worker.Conn) error {
	var program Program
	if err := conn.Receive(&program); err != nil {
		return err
	}
	vm := jsonnet.MakeVM()
	vm.Importer(&importer{conn: conn, libraries: program.Libraries, files: map[string]jsonnet.Contents{}})
	bind(program.ExtVars, vm.ExtVar, vm.ExtCode)
	bind(program.TLAs, vm.TLAVar, vm.TLACode)
	text, err := vm.EvaluateFile(program.File)
	if err == nil {
		err = new(yamldoc.Amount).Add([]byte(text))
	}
	if err != nil {
		return conn.Send(call{Failure: err.Error()})
	}
	return conn.Send(call{JSON: text})
}

func bind(variables []Variable, asText, asCode func(name, value string)) {
	for _, variable := range variables {
		if variable.Code {
			asCode(variable.Name, variable.Value)
		} else {
			asText(variable.Name, variable.Value)
		}
	}
}

type importer struct {
	conn      worker.Conn
	libraries []string
	// files are kept because the evaluator demands the very same contents each time.
	files map[string]jsonnet.Contents
}

// Import implements jsonnet.Importer.
func (i *importer) Import(from, name string) (jsonnet.Contents, string, error) {
	dirs := append(append([]string{}, i.libraries...), path.Dir(from))
	for n := len(dirs) - 1; n >= 0 && !path.IsAbs(name); n-- {
		file := path.Join(dirs[n], name)
		if contents, known := i.files[file]; known {
			return contents, file, nil
		}
		var got answer
		if err := errors.Join(i.conn.Send(call{Read: file}), i.conn.Receive(&got)); err != nil {
			return jsonnet.Contents{}, "", err
		} else if got.Found {
			i.files[file] = jsonnet.MakeContentsRaw(got.Data)
			return i.files[file], file, nil
		}
	}
	return jsonnet.Contents{}, "", fmt.Errorf("the repository has no file to import as %q", name)
}
