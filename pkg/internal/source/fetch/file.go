package fetch

import (
	"bytes"
	"context"
	"io"
	"net/url"

	"github.com/aicr-bundler/aicr/pkg/internal/address"
	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// File returns the file at an HTTP URL, through the cache.
func (c *Client) File(ctx context.Context, location string) ([]byte, error) {
	ref := Reference{Source: location}
	file, err := c.archive(ctx, ref, nil, func(ctx context.Context) (blob, error) {
		target, err := url.Parse(c.Mirror(location))
		if err != nil {
			return blob{}, advised{address.Cause(err), "check the URL"}
		}
		var data bytes.Buffer
		err = c.retrying(ctx, address.Redact(location), func(ctx context.Context) error {
			data.Reset()
			return c.get(ctx, target, target, nil, func(body io.Reader) error { return copyAtMost(&data, body, yamldoc.MaxFileSize) })
		})
		return filetree.NewFile(data.Bytes()), err
	})
	return file.Data, err
}
