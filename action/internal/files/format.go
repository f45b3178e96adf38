package files

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/klauspost/compress/zstd"
	"github.com/mholt/archives"
)

const (
	// headerSize is the number of leading bytes from which a format is identified.
	headerSize = 16 << 10
	// maxControlRatio is the largest share of control bytes in text. Random bytes have about 0.1.
	maxControlRatio = 0.05
)

// The lists omit formats without a distinctive signature, such as zlib and Brotli,
// which archives.Identify can report for plain text.
var (
	supportedFormats = []archives.Format{
		archives.Tar{},
		archives.Zip{},
		archives.Gz{},
		archives.Bz2{},
		archives.Xz{},
		archives.Lz4{},
		// A concurrent decoder would read its source, and update the expansion count, from another goroutine.
		archives.Zstd{DecoderOptions: []zstd.DOption{zstd.WithDecoderConcurrency(1)}},
	}
	unsupportedFormats = []archives.Format{archives.SevenZip{}, archives.Rar{}, archives.Lzip{}}
)

var errBinary = errors.New("content is binary data, expected text or a supported archive")

// identifyFormat returns the format of the content that starts with header, or nil if it is text.
func identifyFormat(header []byte) (archives.Format, error) {
	if format := matchFormat(supportedFormats, header); format != nil {
		return format, nil
	}
	if format := matchFormat(unsupportedFormats, header); format != nil {
		return nil, fmt.Errorf("format %s is not supported, expected one of %s",
			format.Extension(), listExtensions(supportedFormats))
	}
	if isBinary(header) {
		return nil, errBinary
	}
	return nil, nil
}

func matchFormat(formats []archives.Format, header []byte) archives.Format {
	for _, format := range formats {
		match, err := format.Match(context.Background(), "", bytes.NewReader(header))
		if err == nil && match.ByStream {
			return format
		}
	}
	return nil
}

func listExtensions(formats []archives.Format) string {
	extensions := make([]string, len(formats))
	for i, format := range formats {
		extensions[i] = format.Extension()
	}
	return strings.Join(extensions, ", ")
}

// isBinary requires both a binary start and many control bytes, because a log can contain some binary output.
func isBinary(header []byte) bool {
	if strings.HasPrefix(http.DetectContentType(header), "text/") {
		return false
	}
	// NUL bytes are left out: they also occur in UTF-16 text, and as padding in rotated logs.
	header = bytes.ReplaceAll(header, []byte{0}, nil)
	controlCount := 0
	for _, b := range header {
		if b < ' ' && !strings.ContainsRune("\a\b\t\n\v\f\r\x1b", rune(b)) {
			controlCount++
		}
	}
	return len(header) == 0 || float64(controlCount) > maxControlRatio*float64(len(header))
}
