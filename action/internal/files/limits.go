package files

import (
	"errors"
	"fmt"
	"io"
)

// limits bound the expansion of one input, including everything that is nested in it.
type limits struct {
	maxBytes   int64
	maxEntries int
	// maxDepth counts compression and archive layers: a .tar.gz has two.
	maxDepth int
}

var defaultLimits = limits{maxBytes: 2 << 30, maxEntries: 100_000, maxDepth: 8}

// A limitError stops the expansion of the whole input.
type limitError string

func (e limitError) Error() string { return string(e) + "; extract the archive and pass the logs" }

// A corruptError does not unwrap: callers take io.ErrUnexpectedEOF for a download that can be retried.
type corruptError struct {
	extension string
	cause     error
}

func (e corruptError) Error() string {
	return fmt.Sprintf("%s data is truncated or corrupt: %v", e.extension, e.cause)
}

// wrapDecodeError attributes err to the format with the given extension, unless an outer layer caused it.
func wrapDecodeError(extension string, err error) error {
	if limit, ok := errors.AsType[limitError](err); ok {
		return limit
	}
	if corrupt, ok := errors.AsType[corruptError](err); ok {
		return corrupt
	}
	return corruptError{extension: extension, cause: err}
}

// An expansionCounter counts the expanded bytes of one input.
type expansionCounter struct {
	count, limit int64
}

// checkSize returns an error if size more bytes would exceed the limit.
func (c *expansionCounter) checkSize(size int64) error {
	if size < 0 || size > c.limit-c.count {
		return limitError(fmt.Sprintf("expanded size exceeds the limit of %g GiB", float64(c.limit)/(1<<30)))
	}
	return nil
}

// limitReader counts the output of decoder, which decodes the format with the given extension.
func (c *expansionCounter) limitReader(decoder io.Reader, extension string) io.Reader {
	return &limitedReader{decoder: decoder, extension: extension, counter: c, offset: c.count}
}

type limitedReader struct {
	decoder   io.Reader
	extension string
	counter   *expansionCounter
	// offset is the count when the reader was created, plus the bytes that it has returned.
	offset int64
	// err is the first error. It is repeated, because a decoder may report EOF after an error.
	err error
}

func (r *limitedReader) Read(buffer []byte) (int, error) {
	if r.err != nil {
		return 0, r.err
	}
	n, err := r.decoder.Read(buffer)
	r.offset += int64(n)
	// The maximum counts a byte once, however many layers it passes through.
	r.counter.count = max(r.counter.count, r.offset)
	if r.err = r.counter.checkSize(0); r.err != nil {
		return 0, r.err
	}
	r.err = err
	if err != nil && !errors.Is(err, io.EOF) {
		r.err = wrapDecodeError(r.extension, err)
	}
	return n, r.err
}
