package git

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os/exec"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/aicr-bundler/aicr/pkg/internal/parallel"
)

// Snapshot is the files of one commit, with each submodule at the commit that it records. It reads a file from Git
// when it is asked for, and follows no link out of the repository. It is safe for concurrent use.
type Snapshot struct {
	entries map[string]*entry
	absent  map[string]SubmoduleError
	readers []*reader
}

// Snapshot opens the commit that revision names. The caller must close it.
func (r Repository) Snapshot(ctx context.Context, revision string) (*Snapshot, error) {
	s := &Snapshot{entries: map[string]*entry{".": {name: ".", mode: fs.ModeDir}}, absent: map[string]SubmoduleError{}}
	top, _, _ := Locate(r.Dir)
	if err := s.add(ctx, r, top, ".", revision); err != nil {
		return nil, err
	}
	return s, nil
}

// add puts a commit of r in the folder dir. Top is the work tree in which submodules are looked for.
func (s *Snapshot) add(ctx context.Context, r Repository, top, dir, revision string) error {
	out, err := r.Run(ctx, nil, "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	if err != nil {
		return fmt.Errorf("%q names no commit", revision)
	}
	listing, err := r.Run(ctx, nil, "ls-tree", "-r", "-t", "-z", "--long", "--full-tree", strings.TrimSpace(string(out)))
	if err != nil {
		return err
	}
	from, err := r.startReader(ctx)
	if err != nil {
		return err
	}
	s.readers = append(s.readers, from)
	for line := range strings.SplitSeq(string(listing), "\x00") {
		about, relative, _ := strings.Cut(line, "\t")
		name := path.Join(dir, relative)
		if fields, parent := strings.Fields(about), s.entries[path.Dir(name)]; len(fields) == 4 && parent != nil && fs.ValidPath(relative) {
			e := &entry{name: path.Base(name), object: fields[2], mode: modeOf(fields[0]), submodule: fields[0] == submoduleMode, reader: from}
			e.size, _ = strconv.ParseInt(fields[3], 10, 64) // a folder has none
			if s.entries[name], parent.children = e, append(parent.children, e); e.submodule {
				s.addSubmodule(ctx, top, name, e.object)
			}
		}
	}
	return nil
}

// Published is Snapshot for a revision that Argo CD could ask a remote for: a tag, a branch or a commit's id, and
// no stash or reflog, which hold what was never committed. A local branch comes first: it is what would be pushed.
func (r Repository) Published(ctx context.Context, revision string) (*Snapshot, error) {
	branch := strings.TrimPrefix(revision, "refs/heads/")
	names := []string{"refs/tags/" + strings.TrimPrefix(revision, "refs/tags/"), "refs/heads/" + branch, "refs/remotes/origin/" + branch}
	const shortestID = 7 // as in Argo CD
	if len(revision) >= shortestID && strings.Trim(strings.ToLower(revision), "0123456789abcdef") == "" {
		names = append(names, revision)
	}
	for i := 0; i < len(names) && !strings.ContainsAny(revision, "^~:{"); i++ {
		if snapshot, err := r.Snapshot(ctx, names[i]); err == nil {
			return snapshot, nil
		}
	}
	return nil, fmt.Errorf("%q names no commit", revision)
}

func modeOf(gitMode string) fs.FileMode {
	switch gitMode {
	case "040000", submoduleMode:
		return fs.ModeDir
	case "120000":
		return fs.ModeSymlink
	}
	return 0o644
}

// Close ends each git that reads the files.
func (s *Snapshot) Close() (err error) {
	for _, r := range s.readers {
		err = errors.Join(err, r.requests.Close(), r.command.Wait())
	}
	return err
}

// reader is a git that hands out the files of one repository.
type reader struct {
	mutex    sync.Mutex
	command  *exec.Cmd
	requests io.WriteCloser
	replies  *bufio.Reader
	// blobs are by their ids. The clusters of a fleet have most files in common.
	blobs parallel.Memo[string, []byte]
	// gitDir is asked for only once a pointer of Git LFS is read.
	gitDir func() string
}

func (r Repository) startReader(ctx context.Context) (*reader, error) {
	command := r.command(ctx, "cat-file", "--batch")
	requests, inErr := command.StdinPipe()
	replies, outErr := command.StdoutPipe()
	gitDir := sync.OnceValue(func() string { return r.ask(ctx, "rev-parse", "--path-format=absolute", "--git-common-dir") })
	return &reader{command: command, requests: requests, replies: bufio.NewReader(replies), gitDir: gitDir}, errors.Join(inErr, outErr, command.Start())
}

// content is shared, and must not be changed.
func (r *reader) content(e *entry) ([]byte, error) {
	return r.blobs.Do(e.object, func() ([]byte, error) {
		data, err := r.ask(e)
		if e.mode.IsRegular() && isLFSPointer(data) {
			data = fromLFS(r.gitDir(), data)
		}
		return data, err
	})
}

func (r *reader) ask(e *entry) ([]byte, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if _, err := io.WriteString(r.requests, e.object+"\n"); err != nil {
		return nil, err
	}
	if header, err := r.replies.ReadString('\n'); err != nil || !strings.Contains(header, " blob ") {
		return nil, fmt.Errorf("git cannot read %s", e.name)
	}
	data := make([]byte, e.size+1) // a line end follows each object
	_, err := io.ReadFull(r.replies, data)
	return data[:e.size], err
}

func (s *Snapshot) find(name string, followLast bool) (*entry, error) {
	found, err := follow(name, followLast, s.absent, func(name string) (fs.FileMode, bool) {
		if e := s.entries[name]; e != nil {
			return e.mode, true
		}
		return 0, false
	}, s.ReadLink)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	return s.entries[found], nil
}

// Open implements fs.FS.
func (s *Snapshot) Open(name string) (fs.File, error) {
	e, err := s.find(name, true)
	if err != nil {
		return nil, err
	}
	entries := slices.SortedFunc(slices.Values(e.children), func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return &file{entry: e, unread: entries}, nil
}

// Lstat implements fs.ReadLinkFS.
func (s *Snapshot) Lstat(name string) (fs.FileInfo, error) {
	e, err := s.find(name, false)
	if err != nil {
		return nil, err
	}
	return e, nil
}

// ReadLink implements fs.ReadLinkFS.
func (s *Snapshot) ReadLink(name string) (string, error) {
	e, err := s.find(name, false)
	if err != nil || e.mode != fs.ModeSymlink {
		return "", &fs.PathError{Op: "readlink", Path: name, Err: fs.ErrInvalid}
	}
	target, err := e.reader.content(e)
	return string(target), err
}

// entry is an fs.FileInfo and an fs.DirEntry.
type entry struct {
	name, object string
	mode         fs.FileMode
	size         int64
	children     []fs.DirEntry
	submodule    bool
	reader       *reader
}

func (e *entry) Name() string       { return e.name }
func (e *entry) Size() int64        { return e.size }
func (e *entry) Mode() fs.FileMode  { return e.mode }
func (e *entry) ModTime() time.Time { return time.Time{} }
func (e *entry) IsDir() bool        { return e.mode.IsDir() }
func (e *entry) Sys() any           { return nil }

func (e *entry) Type() fs.FileMode          { return e.mode.Type() }
func (e *entry) Info() (fs.FileInfo, error) { return e, nil }
func (e *entry) isSubmodule() bool          { return e.submodule }

// file is an open entry. Its content is asked for by the first Read.
type file struct {
	entry   *entry
	content io.Reader
	unread
}

func (f *file) Stat() (fs.FileInfo, error) { return f.entry, nil }
func (f *file) Close() error               { return nil }

func (f *file) Read(into []byte) (int, error) {
	if f.entry.IsDir() {
		return 0, &fs.PathError{Op: "read", Path: f.entry.name, Err: errors.New("is a directory")}
	} else if f.content == nil {
		data, err := f.entry.reader.content(f.entry)
		if err != nil {
			return 0, err
		}
		f.content = bytes.NewReader(data)
	}
	return f.content.Read(into)
}

// unread is what an open folder has yet to list.
type unread []fs.DirEntry

func (u *unread) ReadDir(count int) ([]fs.DirEntry, error) {
	if count > 0 && len(*u) == 0 {
		return nil, io.EOF
	} else if count <= 0 || count > len(*u) {
		count = len(*u)
	}
	read := (*u)[:count]
	*u = (*u)[count:]
	return read, nil
}
