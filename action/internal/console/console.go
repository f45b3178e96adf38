// Package console writes a command's results to standard output, and its progress and
// warnings to standard error.
package console

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/mattn/go-isatty"

	"example.com/culprit/action/internal/render"
)

const (
	// Work that ends within firstProgressDelay prints no progress.
	firstProgressDelay = 2 * time.Second
	progressInterval   = 5 * time.Second
)

// A Console is safe for concurrent calls to its warning methods.
type Console struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer

	mutex     sync.Mutex
	isPrinted map[string]bool
}

// Warnf is Warn with a format.
func (c *Console) Warnf(format string, args ...any) { c.Warn(fmt.Sprintf(format, args...)) }

// Warn prints each distinct message once. A message can quote a log, so it is sanitized.
func (c *Console) Warn(message string) {
	if remedy := GetNetworkRemedy(message); remedy != "" {
		message += "; " + remedy
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.isPrinted[message] {
		return
	}
	if c.isPrinted == nil {
		c.isPrinted = map[string]bool{}
	}
	c.isPrinted[message] = true
	fmt.Fprintln(c.Stderr, render.Sanitize("culprit: "+message))
}

// WarnAll calls Warn for each message.
func (c *Console) WarnAll(messages []string) {
	for _, message := range messages {
		c.Warn(message)
	}
}

// Print writes text to standard output.
func (c *Console) Print(text string) error {
	_, err := io.WriteString(c.Stdout, text)
	return err
}

// PrintJSON writes value to standard output, indented.
func (c *Console) PrintJSON(value any) error {
	encoded, err := render.JSON(value)
	if err != nil {
		return err
	}
	return c.Print(string(encoded))
}

// Palette has colors only for a terminal whose user has not disabled them.
func (c *Console) Palette() render.Palette {
	file, isFile := c.Stdout.(*os.File)
	isTerminal := isFile && isatty.IsTerminal(file.Fd())
	return render.Palette(isTerminal && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb")
}

// NewProgress returns a function that reports long work in plain lines, which suit a CI log.
// A total of 0 means that it is unknown.
func (c *Console) NewProgress() func(task string, done, total int) {
	nextTime := time.Now().Add(firstProgressDelay)
	return func(task string, done, total int) {
		if time.Now().Before(nextTime) {
			return
		}
		nextTime = time.Now().Add(progressInterval)
		if total == 0 {
			c.Warnf("%s: %d", task, done)
		} else {
			c.Warnf("%s: %d of %d", task, done, total)
		}
	}
}

// GetNetworkRemedy returns advice on an error that any client can meet, or "". It matches
// the message, since gRPC errors keep no other type information.
func GetNetworkRemedy(message string) string {
	switch {
	case strings.Contains(message, "SSL_CERT_FILE"):
	case strings.Contains(message, "certificate signed by unknown authority"):
		return "name a private authority's certificate in SSL_CERT_FILE"
	case strings.Contains(message, "proxyconnect"):
		return "check HTTPS_PROXY, or list the host in NO_PROXY"
	}
	return ""
}
