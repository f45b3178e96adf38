package jsonl

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"example.com/culprit/internal/parallel"
)

const (
	maxLineBytes = 64 << 20
	// A block of lines is decoded together, on every core.
	maxBlockLines = 2000
	maxBlockBytes = 16 << 20
)

// A Line is one decoded line of a file.
type Line[T any] struct {
	// Number starts at 1, and counts blank lines.
	Number int
	Value  T
}

// ReadLines decodes each non-blank line of the file at path, or of standard input for "-".
// It stops at the first error, which names the file and line.
func ReadLines[T any](path string) iter.Seq2[Line[T], error] {
	return func(yield func(Line[T], error) bool) {
		var input io.Reader = os.Stdin
		if path != "-" {
			file, err := os.Open(path)
			if err != nil {
				yield(Line[T]{}, err)
				return
			}
			defer file.Close()
			input = file
		}
		for block, readErr := range readBlocks(input) {
			lines, errs := decodeBlock[T](block)
			for i, line := range lines {
				if errs[i] != nil {
					yield(Line[T]{}, fmt.Errorf("%s:%d: %w", path, line.Number, describeDecodeError(errs[i])))
					return
				}
				if !yield(line, nil) {
					return
				}
			}
			if readErr != nil {
				yield(Line[T]{}, fmt.Errorf("%s:%w", path, readErr))
			}
		}
	}
}

// readBlocks yields the non-blank lines in blocks. The last block may have an error, whose
// message starts with a line number.
func readBlocks(input io.Reader) iter.Seq2[[]Line[[]byte], error] {
	return func(yield func([]Line[[]byte], error) bool) {
		decoded := transform.NewReader(bufio.NewReaderSize(input, 256<<10), unicode.BOMOverride(transform.Nop))
		text := bufio.NewReader(decoded)
		var block []Line[[]byte]
		for number, size := 1, 0; ; number++ {
			line, err := readLine(text)
			if err != nil && !errors.Is(err, io.EOF) {
				yield(block, fmt.Errorf("%d: %w", number, err))
				return
			}
			// Concatenated files have a byte order mark at the start of each.
			line = bytes.Trim(line, " \t\r\n\uFEFF")
			if len(line) > 0 {
				block = append(block, Line[[]byte]{number, line})
				size += len(line)
			}
			// Yield when no input is buffered, because a pipe's writer may be waiting for a response.
			if last := err != nil; last || text.Buffered() == 0 || len(block) == maxBlockLines || size > maxBlockBytes {
				if !yield(block, nil) || last {
					return
				}
				block = nil
				size = 0
			}
		}
	}
}

// readLine is ReadBytes with a limit. A Scanner has one, but searches a long
// line again from its start after every read.
func readLine(text *bufio.Reader) (line []byte, err error) {
	for len(line) <= maxLineBytes {
		fragment, err := text.ReadSlice('\n')
		line = append(line, fragment...)
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, err
		}
	}
	return nil, fmt.Errorf("line is longer than %d MiB", maxLineBytes>>20)
}

func decodeBlock[T any](block []Line[[]byte]) ([]Line[T], []error) {
	lines := make([]Line[T], len(block))
	errs := make([]error, len(block))
	parallel.For(len(block), func(i int) {
		lines[i].Number = block[i].Number
		errs[i] = json.Unmarshal(block[i].Value, &lines[i].Value)
		if !utf8.Valid(block[i].Value) {
			errs[i] = errors.New("line is not valid UTF-8; save the file in that encoding")
		}
	})
	return lines, errs
}

// describeDecodeError rewrites a decoding error in terms of JSON instead of Go types.
func describeDecodeError(err error) error {
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mismatch.Field != "" {
		return fmt.Errorf("%q cannot be a JSON %s", mismatch.Field, mismatch.Value)
	} else if ok {
		return fmt.Errorf("expected one JSON object per line, found a JSON %s", mismatch.Value)
	}
	if _, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("expected one JSON object per line: %w", err)
	}
	return err
}
