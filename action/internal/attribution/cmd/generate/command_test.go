package main

import (
	"context"
	"errors"
	"testing"
	"time"
)

func TestRunCommandEnforcesLimits(t *testing.T) {
	tests := []struct {
		name     string
		script   string
		timeout  time.Duration
		expected error
	}{
		{"timeout", "sleep 60 & sleep 60", 50 * time.Millisecond, context.DeadlineExceeded},
		{"output size", "yes", time.Minute, errOutputLimit},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			w := workspace{directory: t.TempDir()}
			if _, err := w.runCommand(t.Context(), test.script, test.timeout); !errors.Is(err, test.expected) {
				t.Errorf("runCommand(%q) error = %v, expected %v", test.script, err, test.expected)
			}
		})
	}
}
