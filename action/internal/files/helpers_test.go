package files

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mholt/archives"
)

// A member is a file to put in an archive.
type member struct{ path, content string }

var compressions = []archives.Compression{archives.Gz{}, archives.Bz2{}, archives.Xz{}, archives.Zstd{}, archives.Lz4{}}

// pngImage is the start of a PNG file.
const pngImage = "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00\x00\x00\x01\x00\x00\x00\x01\x08\x06\x00\x00\x00"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func compressText(compression archives.Compression, text string) string {
	var buffer bytes.Buffer
	writer := must(compression.OpenWriter(&buffer))
	must(io.WriteString(writer, text))
	writer.Close()
	return buffer.String()
}

func gzipText(text string) string { return compressText(archives.Gz{}, text) }

func createZip(members ...member) string {
	var buffer bytes.Buffer
	writer := zip.NewWriter(&buffer)
	for _, member := range members {
		must(io.WriteString(must(writer.Create(member.path)), member.content))
	}
	writer.Close()
	return buffer.String()
}

// createRawZip returns a ZIP archive whose only entry has the given header and no content.
func createRawZip(header zip.FileHeader) string {
	var buffer bytes.Buffer
	writer := zip.NewWriter(&buffer)
	must(writer.CreateRaw(&header))
	writer.Close()
	return buffer.String()
}

func createTar(members ...member) string {
	var buffer bytes.Buffer
	writer := tar.NewWriter(&buffer)
	for _, member := range members {
		if err := writer.WriteHeader(&tar.Header{Name: member.path, Size: int64(len(member.content))}); err != nil {
			panic(err)
		}
		must(io.WriteString(writer, member.content))
	}
	writer.Close()
	return buffer.String()
}

// writeFile writes content to a file whose name does not reveal its format, and returns its path.
func writeFile(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "input")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func readAndClose(reader io.ReadCloser, err error) (string, error) {
	if err != nil {
		return "", err
	}
	defer reader.Close()
	text, err := io.ReadAll(reader)
	return string(text), err
}

func assertErrorContains(t *testing.T, err error, expected string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), expected) {
		t.Errorf("got error %v, expected one containing %q", err, expected)
	}
}
