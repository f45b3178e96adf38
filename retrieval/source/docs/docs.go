// Package docs indexes a directory of documentation, with one document for each section.
package docs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"example.com/culprit/internal/checkout"
	"example.com/culprit/retrieval"
	"example.com/culprit/retrieval/source/internal/feed"
)

const (
	namePrefix   = "docs:"
	maxFileBytes = 4 << 20
	// The limits of a sample, whose checkout is untrusted.
	maxSampleFileBytes = 512 << 10
	maxSampleBytes     = 8 << 20
	maxSampleSections  = 5000
	sampleTimeout      = 5 * time.Second
)

// New returns the source for the docs under dir. It calls warn for each file that is skipped for its size.
func New(dir string, warn func(format string, args ...any)) (retrieval.Source, error) {
	f, err := openDirectory(dir)
	if errors.Is(err, fs.ErrNotExist) {
		if name, deleted := findDeletedDirectory(dir); deleted {
			return deletedDirectory{name: name, err: err}, nil
		}
	}
	if err != nil {
		return nil, err
	}
	f.warn = warn
	return f, nil
}

// Sample returns the source for a bounded subset of the docs in a checkout of repository,
// starting with the files most likely to be documentation. It skips untracked and
// unreadable files.
func Sample(dir, repository string) (retrieval.Source, error) {
	f, err := openDirectory(dir)
	if err != nil {
		return nil, err
	}
	if f.worktree.Root == "" {
		// Without git, actions/checkout unpacks an archive.
		f.worktree = checkout.Checkout{Origin: repository}
		f.prefix = "."
	}
	return &sampleSource{f}, nil
}

type directorySource struct {
	dir      string
	worktree checkout.Checkout
	// prefix is the directory's path in links.
	prefix string
	warn   func(format string, args ...any)
}

func openDirectory(dir string) (*directorySource, error) {
	resolved, err := checkout.ResolvePath(dir)
	if err != nil {
		return nil, fmt.Errorf("docs directory: %w", err)
	}
	if info, err := os.Stat(resolved); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("docs path %s is not a directory", dir)
	}
	f := &directorySource{dir: resolved, worktree: checkout.Find(resolved)}
	switch {
	case f.worktree.Root != "":
		f.prefix = f.worktree.GetRelativePath(resolved)
	case filepath.IsLocal(dir):
		f.prefix = filepath.ToSlash(dir)
	default:
		f.prefix = filepath.Base(resolved)
	}
	return f, nil
}

func (f *directorySource) Name() string { return namePrefix + f.worktree.GetSourceName(f.dir) }

func (f *directorySource) Changes(ctx context.Context, _ retrieval.SourceState) iter.Seq2[retrieval.Batch, error] {
	return feed.Batches(func(emit feed.Emit) error {
		// Any error stops the update, because an unread file must not be treated as deleted.
		files, err := findDocFiles(ctx, f.dir, 0)
		if err != nil {
			return err
		}
		out := feed.Listing{Emit: emit}
		for _, file := range files {
			if file.size > maxFileBytes {
				f.warn("skipped %q: file is larger than %d MiB", path.Join(f.prefix, file.path), maxFileBytes>>20)
				continue
			}
			docs, err := f.readDocuments(file, f.worktree.GetRepository(path.Join(f.prefix, file.path)))
			if err != nil {
				return err
			}
			if err := out.Add(ctx, docs...); err != nil {
				return err
			}
		}
		if out.Len() == 0 {
			f.warn("found no docs in %s", f.dir)
		}
		return out.Finish()
	})
}

type sampleSource struct{ *directorySource }

func (s *sampleSource) Changes(ctx context.Context, _ retrieval.SourceState) iter.Seq2[retrieval.Batch, error] {
	return feed.Batches(func(emit feed.Emit) error {
		files, _ := findDocFiles(ctx, s.dir, maxSampleEntries)
		deadline := time.Now().Add(sampleTimeout)
		out := feed.Listing{Emit: emit}
		budget := int64(maxSampleBytes)
		for _, file := range sortByDocLikelihood(files) {
			if out.Len() == maxSampleSections || time.Now().After(deadline) {
				break
			}
			tracked := s.worktree.Root == "" || s.worktree.Tracked[path.Join(s.prefix, file.path)]
			if !tracked || file.size > min(maxSampleFileBytes, budget) {
				continue
			}
			// Opening a file costs about as much as reading a small one.
			budget -= max(file.size, 2<<10)
			docs, _ := s.readDocuments(file, s.worktree.Origin)
			if err := out.Add(ctx, docs[:min(len(docs), maxSampleSections-out.Len())]...); err != nil {
				return err
			}
		}
		return cmp.Or(ctx.Err(), out.Flush())
	})
}

// readDocuments returns a document for each section of a file that has any text.
func (f *directorySource) readDocuments(file docFile, repository string) ([]retrieval.Document, error) {
	text, err := readText(f.dir, file.path)
	// One stray NUL does not make a file binary.
	if binary := strings.Count(text, "\x00") > 1+len(text)/1000; err != nil || binary || isGenerated(text) {
		return nil, err
	}
	location := path.Join(f.prefix, file.path)
	id := location
	if f.worktree.Origin != "" {
		// One index may hold the README of many repositories.
		id = f.worktree.Origin + "/" + location
	}
	var docs []retrieval.Document
	for _, section := range buildSections(file.parse(strings.ReplaceAll(text, "\x00", "")), path.Base(location)) {
		docs = append(docs, retrieval.Document{
			ID:         strings.TrimSuffix(id+"#"+section.slug, "#"),
			Source:     f.Name(),
			Kind:       retrieval.Doc,
			Title:      section.title,
			Text:       section.text,
			URL:        (&url.URL{Path: location, Fragment: section.anchor}).String(),
			Repository: repository,
		})
	}
	return docs, nil
}

func readText(dir, name string) (string, error) {
	file, err := os.OpenInRoot(dir, name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := io.ReadAll(transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder())))
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)), err
}
