package format

import (
	"slices"
	"strings"
)

func newFrame(file string, line int, function string) Frame {
	file = strings.TrimPrefix(strings.TrimPrefix(file, "file://"), "./")
	return Frame{File: file, Line: line, Function: function, Dependency: isDependency(file)}
}

// isDependency reports whether file is in a directory of a runtime or a package manager.
func isDependency(file string) bool {
	path := "/" + strings.ReplaceAll(file, `\`, "/")
	return hasPrefix(file, "<", "node:", "internal/process/", "internal/modules/", "internal/timers",
		"_testmain.go", "testing.go", "phar://") ||
		hasPrefix(path, "//usr/lib", "//usr/include/", "//usr/share/", "//usr/local/lib", "//usr/local/include/",
			"//usr/local/go/", "//lib/", "//lib64/", "//rustc/", "//nix/store/", "//opt/homebrew/") ||
		contains(path, "/node_modules/", "/site-packages/", "/dist-packages/", "/lib/python2", "/lib/python3",
			"/lib/pypy",
			"/hostedtoolcache/", "/pkg/mod/", "/vendor/", "/.cargo/registry/", "/.cargo/git/", "/.rustup/", "/.gimme/",
			"/gems/", "/lib/ruby/", "/.yarn/", "/.nuget/", "/sysdeps/", "/libsanitizer/", "/compiler-rt/", "/csu/") ||
		strings.HasSuffix(file, ".go") && contains(path, "/src/runtime/", "/src/testing/")
}

func isProjectFrame(frame Frame) bool { return !frame.Dependency }

// splitLocation splits "file:line" or "file:line:column".
func splitLocation(s string) (file string, line int) {
	for range 2 {
		colon := strings.LastIndexByte(s, ':')
		n := parseLineNumber(s[colon+1:])
		if colon < 0 || n == 0 {
			break
		}
		s = s[:colon]
		line = n
	}
	return s, line
}

// otherFrames are the frames of Vitest, RSpec, Ruby, PHP and sanitizers.
var otherFrames = []struct {
	keyword string
	match   *pattern
}{
	{"❯ ", newPattern(`^❯ (?:(?P<function>.+) )?(?P<location>\S+:\d+:\d+)$`)},
	{":in ", newPattern("^(?:# |from |\\d+: from )?(?P<location>\\S+:\\d+):in [`'](?P<function>[^']*)'$")},
	{"# ", newPattern(`^# (?P<location>\S+\.rb:\d+)$`)},
	{".php", newPattern(`^(?:#\d+ )?(?P<location>\S+\.php(?::\d+|\(\d+\)))(?:: (?P<function>[^(]+)\(.*)?$`)},
	{" 0x", newPattern(`^#\d+ +0x[0-9a-f]+ +(?:in (?P<function>.+?) )?` +
		`(?P<location>[^ (]+:\d+|\(\S+\)|\S+)(?: \(BuildId: \w+\))?$`)},
}

// parseFrame reads a line of a stack that lists the innermost call first.
func parseFrame(line string) (Frame, bool) {
	if call, ok := strings.CutPrefix(line, "at "); ok {
		return parseCall(call)
	}
	for _, form := range otherFrames {
		if !strings.Contains(line, form.keyword) {
			continue
		}
		groups := form.match.findGroups(line)
		if groups == nil {
			continue
		}
		location := groups[form.match.compile().SubexpIndex("location")]
		function := ""
		if n := form.match.compile().SubexpIndex("function"); n > 0 {
			function = groups[n]
		}
		file, n := splitLocation(strings.Replace(strings.Trim(location, "()"), ".php(", ".php:", 1))
		frame := newFrame(file, n, function)
		frame.Dependency = frame.Dependency || n == 0
		return frame, true
	}
	return Frame{}, false
}

func isFrame(line string) bool {
	_, ok := parseFrame(line)
	return ok
}

// parseCall reads what follows "at" in a JVM, JavaScript or .NET stack. Such
// lines can be most of a log, so it uses no regular expression.
func parseCall(call string) (Frame, bool) {
	call = strings.TrimPrefix(strings.TrimSuffix(call, " {"), "async ")
	if method, location, ok := strings.Cut(call, ") in "); ok {
		file, line, _ := strings.Cut(location, ":line ")
		method, _, _ = strings.Cut(method, "(")
		return newFrame(file, parseLineNumber(line), method), true
	}
	function, rest, ok := strings.Cut(call, "(")
	if !ok {
		file, line := splitLocation(call)
		return newFrame(file, line, ""), line > 0
	}
	location, _, ok := strings.CutLast(rest, ")")
	if !ok {
		return Frame{}, false
	}
	file, line := splitLocation(location)
	function = strings.TrimSpace(function)
	if hasSuffix(file, ".java", ".kt", ".kts", ".scala", ".groovy", ".gradle", ".clj") {
		return newJVMFrame(function, file, line), true
	}
	if line == 0 {
		// The frame is native or has no symbols. Prose has a space before its parenthesis.
		return Frame{Function: function, Dependency: true}, !strings.Contains(strings.TrimPrefix(function, "new "), " ")
	}
	return newFrame(file, line, function), true
}

// newJVMFrame turns the bare file name of a JVM frame into a path from the source root.
func newJVMFrame(method, file string, line int) Frame {
	method = method[strings.LastIndexByte(method, '/')+1:] // The module and class loader.
	if parts := strings.Split(method, "."); len(parts) > 2 {
		file = strings.Join(parts[:len(parts)-2], "/") + "/" + file
	}
	return Frame{File: file, Line: line, Function: method, Dependency: hasPrefix(method, jvmLibraries...)}
}

var jvmLibraries = []string{
	"java.", "javax.", "jakarta.", "jdk.", "sun.", "com.sun.", "kotlin.", "kotlinx.", "scala.", "groovy.", "clojure.",
	"android.", "androidx.", "com.android.", "junit.", "org.junit.", "org.opentest4j.", "org.testng.", "org.hamcrest.",
	"org.assertj.", "org.mockito.", "org.scalatest.", "org.spockframework.", "org.awaitility.", "org.testcontainers.",
	"org.gradle.", "worker.org.gradle.", "sbt.", "org.apache.", "org.codehaus.", "org.eclipse.", "org.jetbrains.",
	"org.springframework.", "org.hibernate.", "org.slf4j.", "ch.qos.", "com.google.", "com.fasterxml.", "io.netty.",
	"net.bytebuddy.", "okhttp3.", "reactor.", "hudson.", "jenkins.", "org.jenkinsci.",
}

// markJVMProjectFrames marks as project frames exactly those that share the failed test's root
// package, which is more reliable than jvmLibraries.
func markJVMProjectFrames(f *Finding) {
	if len(f.Tests) == 0 {
		return
	}
	parts := strings.SplitN(f.Tests[0], ".", 4)
	if len(parts) < 4 {
		return
	}
	root := parts[0] + "." + parts[1] + "."
	if parts[1] == "github" || hasPrefix(root, jvmLibraries...) {
		root += parts[2] + "."
	}
	inRoot := func(frame Frame) bool { return strings.HasPrefix(frame.Function, root) }
	if !slices.ContainsFunc(f.Frames, inRoot) {
		return
	}
	for n, frame := range f.Frames {
		f.Frames[n].Dependency = !inRoot(frame)
	}
}
