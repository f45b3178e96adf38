package config

import (
	"errors"
	"fmt"
	"io"
	"net/url"
	"path/filepath"
	"reflect"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrInvalid is wrapped by the error for a file that was read but is not valid.
var ErrInvalid = errors.New("invalid")

// maxSayLength is the length in bytes of the longest hint that a comment shows in full.
const maxSayLength = 600

// Parse parses the content of the file called name. An error names the line or
// the key, but never quotes a value, which may be a secret.
func Parse(name string, content []byte) (Config, error) {
	config := Config{Name: name}
	if err := config.decode(content); err != nil {
		return Config{}, fmt.Errorf("%s is %w; %s", name, ErrInvalid, strings.TrimPrefix(err.Error(), "yaml: "))
	}
	return config, nil
}

func (c *Config) decode(content []byte) error {
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), string(content))
	if err != nil {
		return err
	}
	// Text that is pasted from a web page has no-break spaces, even as indentation.
	text = strings.NewReplacer("\u00a0", " ", "\r\n", "\n", "\r", "\n").Replace(text)
	root, err := parseSingleDocument(text)
	if root == nil {
		return err
	}
	checker := schemaChecker{lines: strings.Split(text, "\n")}
	if err := checker.checkNode(root, reflect.TypeFor[Config](), "the top level"); err != nil {
		return err
	}
	if err := root.Decode(c); err != nil {
		return err
	}
	c.trimSpace()
	return c.validate()
}

// parseSingleDocument returns the root node of text, or nil if text has no document.
func parseSingleDocument(text string) (*yaml.Node, error) {
	decoder := yaml.NewDecoder(strings.NewReader(text))
	var root *yaml.Node
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		switch {
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, explainSyntaxError(err, text)
		case isNull(document.Content[0]):
			continue
		case root != nil:
			return nil, fmt.Errorf("line %d: multiple YAML documents found, expected one; remove the ---", document.Line)
		}
		root = document.Content[0]
	}
}

// explainSyntaxError replaces the YAML parser's message for an unexpected character,
// which does not name the character, if a line starts with a common one.
func explainSyntaxError(err error, text string) error {
	if !strings.Contains(err.Error(), "cannot start any token") {
		return err
	}
	for i, line := range strings.Split(text, "\n") {
		switch content := strings.TrimLeft(line, " "); {
		case strings.HasPrefix(content, "\t"):
			return fmt.Errorf("line %d: indented with a tab, expected spaces", i+1)
		case strings.HasPrefix(line, "```"):
			return fmt.Errorf("line %d: a Markdown code fence is not YAML; remove it", i+1)
		}
	}
	return fmt.Errorf("%w; put a value that starts with @, %% or ` in single quotes", err)
}

func (c *Config) trimSpace() {
	for i, glob := range c.Ignore {
		c.Ignore[i] = strings.TrimSpace(glob)
	}
	for i, hint := range c.Hints {
		c.Hints[i].When = strings.TrimSpace(hint.When)
		c.Hints[i].Say = strings.TrimSpace(hint.Say)
	}
}

func (c *Config) validate() error {
	if err := validatePaths("sources.docs", c.Sources.Docs); err != nil {
		return err
	}
	if err := validatePaths("sources.jsonl", c.Sources.JSONL); err != nil {
		return err
	}
	for i, hint := range c.Hints {
		if err := hint.validate(); err != nil {
			return fmt.Errorf("hint %d: %w", i+1, err)
		}
	}
	return nil
}

func validatePaths(key string, paths []string) error {
	for i, path := range paths {
		if !filepath.IsLocal(path) {
			return fmt.Errorf("item %d of %s must be a relative path within the repository", i+1, key)
		}
	}
	return nil
}

func (h Hint) validate() error {
	switch {
	case h.When == "" || h.Say == "":
		return errors.New(`"when" and "say" are both required`)
	case strings.Contains(h.When, "\n"):
		return errors.New(`"when" contains a line break, expected part of one line`)
	case len(h.Say) > maxSayLength:
		return fmt.Errorf(`"say" has %d bytes, expected at most %d; link to the rest with "url"`, len(h.Say), maxSayLength)
	case h.URL != "" && !isWebURL(h.URL):
		return errors.New(`"url" must start with https:// or http:// and a host`)
	}
	return nil
}

func isWebURL(text string) bool {
	parsed, err := url.Parse(text)
	return err == nil && parsed.Host != "" && (parsed.Scheme == "https" || parsed.Scheme == "http")
}
