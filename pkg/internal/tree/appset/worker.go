package appset

import (
	"context"
	"errors"

	"github.com/aicr-bundler/aicr/pkg/internal/worker"
)

const job worker.Job = "applicationset"

func init() { job.Serve(serve) } //nolint:gochecknoinits // only here does any program that links this package become a worker

// Request is an ApplicationSet, and what its controller would find in the cluster.
type Request struct {
	// Set is the object as YAML, and Namespace is where it lands.
	Set       []byte
	Namespace string
	Clusters  []Cluster
	// KnowsClusters is false if nothing tells which clusters there are.
	KnowsClusters bool
}

// call is a worker's question about a repository or, with none, the end of its work.
type call struct {
	Query   *Query
	Result  Result
	Failure string
}

type answer struct {
	Files                []File
	Failure, Unavailable string
}

// Expand generates the Applications in a worker, since a template can take any time and memory.
// Git answers the Git generators, perhaps with an UnavailableError.
func Expand(ctx context.Context, request Request, git func(Query) ([]File, error)) (Result, error) {
	var last call
	err := job.Run(ctx, func(conn worker.Conn) error {
		for message := any(request); ; message = answerWith(git(*last.Query)) {
			if err := conn.Send(message); err != nil {
				return err
			}
			last = call{}
			if err := conn.Receive(&last); err != nil || last.Query == nil {
				return err
			}
		}
	})
	if err == nil && last.Failure != "" {
		err = errors.New(last.Failure)
	}
	return last.Result, err
}

func answerWith(files []File, err error) answer {
	if reason, ok := errors.AsType[UnavailableError](err); ok {
		return answer{Unavailable: string(reason)}
	} else if err != nil {
		return answer{Failure: err.Error()}
	}
	return answer{Files: files}
}

func serve(conn worker.Conn) error {
	var request Request
	if err := conn.Receive(&request); err != nil {
		return err
	}
	result, err := expand(request, func(query Query) ([]File, error) {
		var got answer
		switch err := errors.Join(conn.Send(call{Query: &query}), conn.Receive(&got)); {
		case err != nil:
			return nil, err
		case got.Unavailable != "":
			return nil, UnavailableError(got.Unavailable)
		case got.Failure != "":
			return nil, errors.New(got.Failure)
		}
		return got.Files, nil
	})
	if err != nil {
		return conn.Send(call{Failure: err.Error()})
	}
	return conn.Send(call{Result: result})
}
