package normalize

import "strings"

// matchPosition matches a line number, with its column or range, at the start of text.
func matchPosition(before, text string) int {
	numberLength := skipDigits(text, 0)
	length := numberLength
	for strings.IndexByte(":,-", byteAt(text, length)) >= 0 && isDigit(byteAt(text, length+1)) {
		length = skipDigits(text, length+1)
	}
	after := text[length:]
	if isWordByte(byteAt(after, 0)) || hasTemplatePrefix(after, ".0") {
		return 0
	}
	hasColumn := byteAt(text, numberLength) == ':' && length > numberLength
	isPosition := followsFileName(before, hasColumn) || followsLineLabel(before) || isGutter(before, after, hasColumn)
	return getLengthIf(isPosition, length)
}

// followsFileName reports whether before is like "a.c:", "a.ts(" or "A.java:[". An
// image tag looks the same, so without a column the file's type must be known.
func followsFileName(before string, hasColumn bool) bool {
	file := strings.TrimRight(before, ":[(")
	if len(file) == len(before) {
		return false
	}
	suffix := getTrailingWord(file)
	if byteAt(file, len(file)-len(suffix)-1) == '.' {
		return isSourceExtension(suffix) || hasColumn && !isDigit(byteAt(suffix, 0))
	}
	return strings.HasSuffix(suffix, "file") // Makefile, Dockerfile and Gemfile.
}

func isSourceExtension(extension string) bool {
	switch extension {
	case "c", "cc", "cjs", "clj", "cmake", "cpp", "cs", "css", "cu", "cxx", "dart", "erl", "ex", "exs", "fs", "go",
		"gradle", "groovy", "h", "hpp", "hs", "html", "java", "jl", "js", "json", "jsx", "kt", "kts", "lua", "m", "md",
		"mjs", "mk", "ml", "mm", "php", "pl", "pm", "proto", "py", "pyi", "pyx", "R", "rake", "rb", "rs", "rst", "s",
		"scala", "scss", "sh", "sql", "svelte", "swift", "t", "tf", "toml", "ts", "tsx", "txt", "vue", "xml", "yaml",
		"yml", "zig":
		return true
	}
	return false
}

// followsLineLabel reports whether before is like "line ", "col " or a hunk header's "@@ -".
func followsLineLabel(before string) bool {
	if strings.HasPrefix(before, "@@ -") {
		return !strings.Contains(before, " @@")
	}
	label := strings.TrimRight(before, ": ")
	switch getTrailingWord(label) {
	case "line", "lines", "Line", "column", "col":
		return true
	case "L", "P": // SQLFluff.
		return byteAt(before, len(label)) == ':'
	}
	return false
}

// isGutter reports whether a number starts a row of quoted source, as in
// "> 12 | x", or a row of a linter's table, as in "12:3  error".
func isGutter(before, after string, hasColumn bool) bool {
	const maxPrefixLength = 12
	if len(before) > maxPrefixLength || strings.Trim(before, ">❯›✖⚠ "+decimalDigits) != "" {
		return false
	}
	return hasAnyPrefix(strings.TrimLeft(after, " "), "|", "│") || hasColumn && strings.HasPrefix(after, " ")
}
