package worker

import (
	"bufio"
	"cmp"
	"encoding/gob"
	"io"
)

// Conn is one end of the pipes between this process and a worker.
type Conn struct {
	in      *bufio.Reader
	out     *bufio.Writer
	encoder *gob.Encoder
	decoder *gob.Decoder
}

func newConn(in io.Reader, out io.Writer) Conn {
	const room = 64 << 10
	c := Conn{in: bufio.NewReaderSize(in, room), out: bufio.NewWriterSize(out, room)}
	// Given a buffered reader, a decoder reads no further than its message.
	c.encoder, c.decoder = gob.NewEncoder(c.out), gob.NewDecoder(c.in)
	return c
}

// Send hands a message to the other end.
func (c Conn) Send(message any) error { return cmp.Or(c.encoder.Encode(message), c.out.Flush()) }

// Receive waits for a message from the other end.
func (c Conn) Receive(message any) error { return c.decoder.Decode(message) }

// Blob is named bytes that may be megabytes long.
type Blob struct {
	Name string
	Data []byte
}

type blobHeader struct {
	Name string
	Size int
}

// SendBlobs sends the bytes as they are: in a message, they would be copied again and again.
func (c Conn) SendBlobs(blobs []Blob) error {
	headers := make([]blobHeader, len(blobs))
	for i, blob := range blobs {
		headers[i] = blobHeader{blob.Name, len(blob.Data)}
	}
	if err := c.encoder.Encode(headers); err != nil {
		return err
	}
	for _, blob := range blobs {
		_, _ = c.out.Write(blob.Data) // Flush repeats the first error
	}
	return c.out.Flush()
}

// ReceiveBlobs is the other end of SendBlobs.
func (c Conn) ReceiveBlobs() ([]Blob, error) {
	var headers []blobHeader
	if err := c.Receive(&headers); err != nil {
		return nil, err
	}
	blobs := make([]Blob, len(headers))
	for i, header := range headers {
		blobs[i] = Blob{header.Name, make([]byte, header.Size)}
		if _, err := io.ReadFull(c.in, blobs[i].Data); err != nil {
			return nil, err
		}
	}
	return blobs, nil
}
