package kustomize

import (
	"context"
	"errors"
	"net/http"
	"os"
	"path/filepath"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/worker"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

const job worker.Job = "kustomize"

func init() { job.Serve(serve) } //nolint:gochecknoinits // only here does any program that links this package become a worker

type request struct {
	Target       string
	Unrestricted bool
}

// call is a worker's question about a file or, with none, the end of its build.
type call struct {
	Locate, Read string

	YAML            []byte
	Failure, Excess string
}

type answer struct {
	Dir           filesys.ConfirmedDir
	File, Failure string
	Data          []byte
}

// build has a worker build, and answers its questions from c.
func (c *confinedFS) build(ctx context.Context, asked request) (last call, err error) {
	err = job.Run(ctx, func(conn worker.Conn) error {
		for message := any(asked); ; message = c.answer(last) {
			if err := conn.Send(message); err != nil {
				return err
			}
			last = call{}
			if err := conn.Receive(&last); err != nil || last.Locate+last.Read == "" {
				return err
			}
		}
	})
	return last, err
}

func (c *confinedFS) answer(asked call) (found answer) {
	var err error
	if asked.Locate != "" {
		found.Dir, found.File, err = c.locate(asked.Locate)
	} else {
		found.Data, err = c.readFile(asked.Read)
	}
	if err != nil {
		found.Failure = err.Error()
	}
	return found
}

func serve(conn worker.Conn) error {
	var asked request
	if err := conn.Receive(&asked); err != nil {
		return err
	}
	// Should a URL get past refuseRemote, Kustomize finds neither git nor a network.
	os.Clearenv()
	http.DefaultTransport = http.NewFileTransportFS(filetree.Tree{}.FS())
	return conn.Send(run(parentFS{FileSystem: filesys.MakeFsInMemory(), conn: conn}, asked))
}

func run(files filesys.FileSystem, asked request) call {
	settings := krusty.MakeDefaultOptions()
	settings.Reorder = krusty.ReorderOptionUnspecified
	if asked.Unrestricted {
		settings.LoadRestrictions = types.LoadRestrictionsNone
	}
	resources, err := krusty.MakeKustomizer(settings).Run(files, asked.Target)
	var text []byte
	if err == nil {
		err = nameVersion(resources)
	}
	if err == nil {
		text, err = resources.AsYaml()
	}
	if err != nil {
		return call{Failure: err.Error()}
	}
	if err := new(yamldoc.Amount).Add(text); err != nil {
		return call{Excess: err.Error()}
	}
	return call{YAML: text}
}

// parentFS is a worker's view of a confinedFS. A build calls only CleanedAbs and
// ReadFile; the embedded, empty file system stands behind the other methods.
type parentFS struct {
	filesys.FileSystem
	conn worker.Conn
}

func (p parentFS) ask(question call) (got answer, err error) {
	if err = p.conn.Send(question); err == nil {
		err = p.conn.Receive(&got)
	}
	if got.Failure != "" {
		err = errors.New(got.Failure)
	}
	return got, err
}

func (p parentFS) CleanedAbs(name string) (filesys.ConfirmedDir, string, error) {
	got, err := p.ask(call{Locate: filepath.Clean(name)})
	return got.Dir, got.File, err
}

func (p parentFS) ReadFile(name string) ([]byte, error) {
	got, err := p.ask(call{Read: filepath.Clean(name)})
	return got.Data, err
}
