package trust_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"example.com/culprit/action/internal/trust"
)

func TestReadCheckoutFileStaysInTheCheckout(t *testing.T) {
	outside := filepath.Join(t.TempDir(), "secret")
	t.Chdir(t.TempDir())
	err := errors.Join(
		os.WriteFile(outside, []byte("secret"), 0o600),
		os.WriteFile("cart.go", []byte("package cart"), 0o600),
		os.Symlink(outside, "file-link"),
		os.Symlink(filepath.Dir(outside), "directory-link"),
	)
	if err != nil {
		t.Fatal(err)
	}
	for path, expected := range map[string]string{
		"cart.go":               "package cart",
		"absent.go":             "",
		".":                     "",
		outside:                 "",
		"../001/secret":         "",
		"file-link":             "",
		"directory-link/secret": "",
	} {
		if content := trust.ReadCheckoutFile(path); content != expected {
			t.Errorf("content of %s is %q, expected %q", path, content, expected)
		}
	}
}
