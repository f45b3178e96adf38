package redact

import "strings"

// readString reads the string literal at offset, and returns the offset after it.
// Unless mustOpen is true, a quote that ends an enclosing string, as in
// print("password=" + x), yields end == offset.
func readString(text string, offset int, mustOpen bool) (v value, end int, ok bool) {
	quoteStart := offset
	if isOneOf(byteAt(text, offset), "bur@") {
		quoteStart++
	}
	quote := readQuote(text, quoteStart)
	if quote == "" {
		return value{}, offset, false
	}
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(text[quoteStart:], triple) {
		quote = triple
	}
	start := quoteStart + len(quote)
	if !mustOpen && closesString(text, start) {
		return value{}, offset, true
	}
	for end = start; end < len(text) && !isOneOf(text[end], "\r\n"); end++ {
		if strings.HasPrefix(text[end:], quote) {
			// SQL and YAML escape a quote by doubling it.
			if quote != "'" || byteAt(text, end+1) != '\'' || end == start {
				return value{span: span{start, end}, isDelimited: true}, end + len(quote), true
			}
			end++
		} else if escaped := readQuote(text, end); len(escaped) > len(quote) {
			end += findEscapeLength(escaped, quote) - 1
		}
	}
	// The line was truncated before the closing quote.
	end = min(end, len(text))
	return value{span: span{start, end}, isDelimited: true}, end, true
}

// findEscapeLength returns how many bytes of a run of backslashes and a quote are
// content of a string that quote delimits. If the backslashes only escape each
// other, the run ends with the closing quote.
func findEscapeLength(run, quote string) int {
	if strings.HasSuffix(run, quote) && (len(run)-len(quote))%(2*len(quote)) == 0 {
		return len(run) - len(quote)
	}
	return len(run)
}

// closesString reports whether the text at offset is what follows a string in source code.
func closesString(text string, offset int) bool {
	end := skipWhile(truncate(text, offset+maxQuoteLength), offset, func(c byte) bool { return isOneOf(c, ",;.)]}") })
	next := byteAt(text, end)
	if end == offset && next == '+' {
		operandEnd := skipWhile(truncate(text, offset+maxNameLength), offset+1, isNameByte)
		return isIdentifier(text[offset+1:operandEnd]) && isOneOf(byteAt(text, operandEnd), "+);,\n")
	}
	return isSpace(next) || end > offset && isQuote(next)
}

// readStringList reads the string literals that commas separate, from offset on.
func readStringList(text string, offset int) []value {
	var elements []value
	for {
		element, end, ok := readString(text, offset, true)
		// A string before a colon is the key of an object.
		if !ok || byteAt(text, end) == ':' {
			return elements
		}
		elements = append(elements, element)
		if byteAt(text, end) != ',' {
			return elements
		}
		offset = skipWhile(text, end+1, isSpace)
	}
}
