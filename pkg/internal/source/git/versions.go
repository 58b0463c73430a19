package git

import (
	"bytes"
	"context"
	"iter"
	"slices"
	"strconv"
	"strings"
)

// Version is what a file held at some commit.
type Version struct {
	// Path is from the top of the work tree.
	Path string
	Data []byte
}

// Versions yields each content that the files which pathspecs select have had up to HEAD, the newest first.
// It fetches nothing, and yields what the clone has: nothing without a commit, and only a part if it is shallow or partial.
func (r Repository) Versions(ctx context.Context, pathspecs ...string) iter.Seq[Version] {
	const atOnce = 1000 // bounds the memory for a long history
	r.Env = append(slices.Clip(r.Env), "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none")
	return func(yield func(Version) bool) {
		for blobs := range slices.Chunk(r.writtenBlobs(ctx, pathspecs), atOnce) {
			var ids strings.Builder
			for _, blob := range blobs {
				ids.WriteString(blob.id + "\n")
			}
			out, _ := r.Run(ctx, strings.NewReader(ids.String()), "cat-file", "--buffer", "--batch=%(objectsize)") // what it gave before it failed is of use
			for _, blob := range blobs {
				header, rest, _ := bytes.Cut(out, []byte("\n"))
				size, err := strconv.Atoi(string(header))
				if out = rest; err != nil || size >= len(rest) {
					continue
				}
				if out = rest[size+1:]; !yield(Version{Path: blob.path, Data: rest[:size]}) {
					return
				}
			}
		}
	}
}

type writtenBlob struct{ id, path string }

// writtenBlobs uses plumbing, whose output no setting changes.
func (r Repository) writtenBlobs(ctx context.Context, pathspecs []string) []writtenBlob {
	commits, err := r.Run(ctx, nil, append([]string{"rev-list", "--date-order", "HEAD", "--"}, pathspecs...)...)
	if err != nil || len(commits) == 0 {
		return nil
	}
	out, _ := r.Run(ctx, bytes.NewReader(commits), // as for cat-file
		append([]string{"diff-tree", "--stdin", "-r", "-m", "-z", "--root", "--no-commit-id", "--diff-filter=AM", "--"}, pathspecs...)...)
	var blobs []writtenBlob
	seen := map[writtenBlob]bool{}
	// Each change is ":mode mode id id status", and then its path.
	for change := range slices.Chunk(strings.Split(string(out), "\x00"), 2) {
		if fields := strings.Fields(change[0]); len(change) == 2 && len(fields) == 5 {
			if blob := (writtenBlob{id: fields[3], path: change[1]}); !seen[blob] {
				seen[blob], blobs = true, append(blobs, blob)
			}
		}
	}
	return blobs
}
