package jenkins

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"example.com/culprit/action/internal/ci"
	"example.com/culprit/action/internal/memo"
)

// maxCachedLogs bounds the disk space of a history update, which reads thousands of consoles.
const maxCachedLogs = 256

// A logCache downloads each log once, since a console is summarized, analyzed, and
// searched for each failed test.
type logCache struct {
	client *Client
	files  memo.Map[string]

	mutex     sync.Mutex
	directory string
	// entries are oldest first.
	entries []logCacheEntry
}

// A logCacheEntry is a key of logCache.files and the path of its file.
type logCacheEntry struct{ key, path string }

// newConsoleOpener opens the current console. Unlike progressiveText, consoleText is not paginated.
func (c *logCache) newConsoleOpener(ref buildRef) ci.Opener {
	return c.newOpener(ref.getPath() + "consoleText")
}

// newOpener opens the concatenation of the texts at paths.
func (c *logCache) newOpener(paths ...string) ci.Opener {
	key := strings.Join(paths, " ")
	return func(ctx context.Context) (io.ReadCloser, error) {
		filePath, err := c.files.Get(key, func() (string, error) { return c.download(ctx, key, paths) })
		if err != nil {
			return nil, fmt.Errorf("read the console: %w", err)
		}
		return os.Open(filePath)
	}
}

func (c *logCache) download(ctx context.Context, key string, paths []string) (string, error) {
	file, err := c.createFile(key)
	if err != nil {
		return "", err
	}
	defer file.Close()
	for _, path := range paths {
		response, err := c.client.get(ctx, path)
		if errors.Is(err, errNotFound) && strings.Contains(path, "/execution/node/") {
			continue // A step that printed nothing has no log.
		}
		if err != nil {
			return "", err
		}
		_, err = io.Copy(file, response.Body)
		response.Body.Close()
		if err != nil {
			return "", err
		}
	}
	return file.Name(), file.Close()
}

// createFile evicts the oldest file if the cache is full.
func (c *logCache) createFile(key string) (*os.File, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.directory == "" {
		directory, err := os.MkdirTemp("", "culprit-consoles-")
		if err != nil {
			return nil, err
		}
		c.directory = directory
	}
	if len(c.entries) == maxCachedLogs {
		c.files.Delete(c.entries[0].key)
		os.Remove(c.entries[0].path)
		c.entries = c.entries[1:]
	}
	file, err := os.CreateTemp(c.directory, "")
	if err == nil {
		c.entries = append(c.entries, logCacheEntry{key: key, path: file.Name()})
	}
	return file, err
}

func (c *logCache) close() { os.RemoveAll(c.directory) }
