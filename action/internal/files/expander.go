package files

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/klauspost/compress/zip"
	"github.com/mholt/archives"
)

const zipEncryptedFlag = 0x1

var errEncrypted = errors.New("ZIP entry is encrypted; extract the archive and pass the logs")

// An expander decompresses and extracts one input within its limits.
type expander struct {
	limits  limits
	counter expansionCounter
	spool   spool
	// memberCount includes the members that give no entry, such as directories.
	memberCount int
	entries     []entry
}

func newExpander(limits limits) *expander {
	return &expander{limits: limits, counter: expansionCounter{limit: limits.maxBytes}}
}

// A stream is content without its compression layers.
type stream struct {
	io.Reader
	// archive is the content's format, or nil for text.
	archive archives.Extraction
	// depth is the number of layers up to and including archive.
	depth   int
	closers []io.Closer
}

func (s *stream) Close() error {
	var errs []error
	for _, closer := range slices.Backward(s.closers) {
		errs = append(errs, closer.Close())
	}
	return errors.Join(errs...)
}

// decompress removes the compression layers of source, which is inside depth layers.
// It closes source on an error, and otherwise when the stream is closed.
func (e *expander) decompress(source io.ReadCloser, depth int) (*stream, error) {
	content := &stream{Reader: source, depth: depth, closers: []io.Closer{source}}
	for {
		removed, err := e.removeCompressionLayer(content)
		if err != nil {
			content.Close()
			return nil, err
		}
		if !removed {
			return content, nil
		}
	}
}

func (e *expander) removeCompressionLayer(content *stream) (removed bool, err error) {
	buffered := bufio.NewReaderSize(content.Reader, headerSize)
	content.Reader = buffered
	header, err := buffered.Peek(headerSize)
	if err != nil && !errors.Is(err, io.EOF) {
		// The content before the error is still worth reading.
		content.Reader = io.MultiReader(io.LimitReader(buffered, int64(len(header))), errorReader{err})
	}
	format, formatErr := identifyFormat(header)
	if format == nil {
		return false, preferReadError(err, formatErr)
	}
	content.depth++
	if content.depth > e.limits.maxDepth {
		return false, fmt.Errorf("nesting depth exceeds the limit of %d compression and archive layers", e.limits.maxDepth)
	}
	if archive, ok := format.(archives.Extraction); ok {
		content.archive = archive
		return false, nil
	}
	decoder, err := format.(archives.Decompressor).OpenReader(content.Reader)
	if err != nil {
		return false, wrapDecodeError(format.Extension(), err)
	}
	content.closers = append(content.closers, decoder)
	content.Reader = e.counter.limitReader(decoder, format.Extension())
	return true, nil
}

// preferReadError returns nil if formatErr is nil. Otherwise readErr, if any, is the likelier cause.
func preferReadError(readErr, formatErr error) error {
	if formatErr == nil || readErr == nil || errors.Is(readErr, io.EOF) {
		return formatErr
	}
	return readErr
}

// extractArchive adds an entry for each file in content, with its path under archivePath.
func (e *expander) extractArchive(archivePath string, content *stream) error {
	extension := content.archive.Extension()
	source := e.counter.limitReader(content, extension)
	if _, isZip := content.archive.(archives.Zip); isZip {
		// The ZIP format needs random access.
		stored, err := e.spool.store(source)
		if err != nil {
			return err
		}
		source = stored
	}
	err := content.archive.Extract(context.Background(), source, func(_ context.Context, member archives.FileInfo) error {
		return e.extractMember(path.Join(archivePath, member.NameInArchive), member, content)
	})
	if err != nil {
		return wrapDecodeError(extension, err)
	}
	// A compression layer verifies its checksum after the end of the archive.
	_, err = io.Copy(io.Discard, source)
	return err
}

// extractMember returns only a [limitError]. Any other error becomes the member's
// entry, so that it is reported and the other members are still read.
func (e *expander) extractMember(memberPath string, member archives.FileInfo, parent *stream) error {
	e.memberCount++
	if e.memberCount > e.limits.maxEntries {
		return limitError(fmt.Sprintf("number of archive entries exceeds the limit of %d", e.limits.maxEntries))
	}
	if !member.Mode().IsRegular() || member.LinkTarget != "" || isMacOSMetadata(memberPath) {
		return nil
	}
	err := e.readMember(memberPath, member, parent)
	if _, isLimit := errors.AsType[limitError](err); isLimit || err == nil {
		return err
	}
	e.entries = append(e.entries, entry{
		path:      memberPath,
		inArchive: true,
		isBinary:  errors.Is(err, errBinary),
		open:      func() (io.ReadCloser, error) { return nil, err },
	})
	return nil
}

func (e *expander) readMember(memberPath string, member archives.FileInfo, parent *stream) error {
	zipHeader, isZip := member.Header.(zip.FileHeader)
	if zipHeader.Flags&zipEncryptedFlag != 0 {
		return errEncrypted
	}
	// The declared size rejects most oversized members before they are read.
	if err := e.counter.checkSize(member.Size()); err != nil {
		return err
	}
	countAfterMember := e.counter.count + member.Size()
	extension := parent.archive.Extension()
	file, err := member.Open()
	if err != nil {
		return fmt.Errorf("open %s entry: %w", extension, err)
	}
	defer file.Close()
	content, err := e.decompress(io.NopCloser(e.counter.limitReader(file, extension)), parent.depth)
	if err != nil {
		return err
	}
	defer content.Close()
	if content.archive != nil {
		return e.extractArchive(memberPath, content)
	}
	if isZip && content.depth == parent.depth {
		// The ZIP reader enforces the declared size.
		e.counter.count = countAfterMember
		e.addZipText(memberPath, member)
		return nil
	}
	return e.storeText(memberPath, content)
}

// addZipText adds an entry that inflates member when it is read, so that jobs can do so in parallel.
func (e *expander) addZipText(memberPath string, member archives.FileInfo) {
	open := func() (io.ReadCloser, error) {
		file, err := member.Open()
		if err != nil {
			return nil, wrapDecodeError(".zip", err)
		}
		counter := &expansionCounter{limit: e.limits.maxBytes}
		return &stream{Reader: counter.limitReader(file, ".zip"), closers: []io.Closer{file}}, nil
	}
	e.entries = append(e.entries, entry{path: memberPath, inArchive: true, open: open})
}

// storeText adds an entry for text. After a read error, the entry gives the preceding text and then that error.
func (e *expander) storeText(memberPath string, text io.Reader) error {
	stored, readErr := e.spool.store(text)
	if _, isLimit := errors.AsType[limitError](readErr); isLimit || (readErr != nil && stored.Size() == 0) {
		return readErr
	}
	open := func() (io.ReadCloser, error) {
		var reader io.Reader = io.NewSectionReader(stored, 0, stored.Size())
		if readErr != nil {
			reader = io.MultiReader(reader, errorReader{readErr})
		}
		return io.NopCloser(reader), nil
	}
	e.entries = append(e.entries, entry{path: memberPath, inArchive: true, open: open})
	return nil
}

func isMacOSMetadata(memberPath string) bool {
	name := path.Base(memberPath)
	return name == ".DS_Store" || strings.HasPrefix(name, "._")
}
