package redact

import "strings"

// An argumentKind is the form in which an option takes a secret.
type argumentKind int

const (
	// passwordArgument is -p PASSWORD or -pPASSWORD.
	passwordArgument argumentKind = iota + 1
	// attachedPasswordArgument is only -pPASSWORD: a separate argument has another meaning.
	attachedPasswordArgument
	// userPasswordArgument is -u USER:PASSWORD.
	userPasswordArgument
	// ambiguousUserArgument is -u USER:PASSWORD or -u USER:GROUP.
	ambiguousUserArgument
	// cookieArgument is -b NAME=VALUE.
	cookieArgument
)

type optionKinds map[string]argumentKind

// secretOptions lists the options whose names do not say that they take a secret,
// by command or subcommand. The assignment detector handles options such as --password.
var secretOptions = indexCommands(map[string]optionKinds{
	"curl": {
		"-u": userPasswordArgument, "--user": userPasswordArgument,
		"-U": userPasswordArgument, "--proxy-user": userPasswordArgument,
		"-b": cookieArgument,
	},
	"mysql mysqladmin mysqldump mysqlimport mysqlcheck mariadb mariadb-dump 7za": {"-p": attachedPasswordArgument},
	"login sshpass twine mongo mongosh mongodump mongorestore mongoimport":       {"-p": passwordArgument},
	"create-keychain unlock-keychain":                                            {"-p": passwordArgument},
	"sqlcmd bcp zip unzip":                                                       {"-P": passwordArgument},
	"ldapsearch ldapadd ldapmodify":                                              {"-w": passwordArgument},
	"redis-cli valkey-cli":                                                       {"-a": passwordArgument},
	"nuget":                                                                      {"-k": passwordArgument},
	"codecov vercel":                                                             {"-t": passwordArgument},
})

var (
	// defaultOptions apply to all other commands.
	defaultOptions = optionKinds{"-u": ambiguousUserArgument, "--user": ambiguousUserArgument}
	// resetWords start another command.
	resetWords = newWordSet("| || && ; ssh scp sftp rsync mkdir")
)

func indexCommands(optionsByCommands map[string]optionKinds) map[string]optionKinds {
	options := map[string]optionKinds{}
	for commands, kinds := range optionsByCommands {
		for command := range strings.FieldsSeq(commands) {
			options[command] = kinds
		}
	}
	return options
}

func newCommandDetector() detector {
	keywords := []string{"-u ", "-u'", `-u"`, "--user"}
	for command := range secretOptions {
		keywords = append(keywords, command)
	}
	return detector{keywords: keywords, detect: detectCommand}
}

// detectCommand reads the arguments from keyword to the end of the line. They are
// either a shell command or the elements of a list.
func detectCommand(text string, keyword span) (secrets []span, resumeOffset int) {
	endsWord := text[keyword.start] == '-' || !isAlphanumeric(byteAt(text, keyword.end))
	if !startsWord(text, keyword.start) || !endsWord {
		return nil, keyword.start
	}
	options := defaultOptions
	var pending argumentKind
	for offset := keyword.start; ; {
		argument, end := readArgument(text, offset, pending != 0)
		word := argument.slice(text)
		switch {
		case pending != 0 && !strings.HasPrefix(word, "--") && options[word] == 0:
			secrets = append(secrets, findArgumentSecrets(text, argument, pending)...)
			pending = 0
		case strings.HasPrefix(word, "-"):
			var attached span
			pending, attached = parseOption(text, argument, options)
			if attached.length() > 0 {
				secrets = append(secrets, findArgumentSecrets(text, attached, pending)...)
				end = max(end, attached.end)
			}
			if attached.length() > 0 || pending == attachedPasswordArgument {
				pending = 0
			}
		case resetWords[word]:
			options = defaultOptions
		default:
			command := strings.TrimSuffix(word[strings.LastIndexAny(word, `/\(=`)+1:], ".exe")
			if commandOptions, ok := secretOptions[command]; ok {
				options = commandOptions
			}
		}
		offset = skipArgumentSeparator(text, end)
		if isOneOf(byteAt(text, offset), "\r\n") {
			return secrets, offset
		}
	}
}

// readArgument returns the argument at offset without its quotes, and the offset
// after it. Only an option's value extends over blanks, since a quoted argument
// may itself be a command.
func readArgument(text string, offset int, isOptionValue bool) (argument span, end int) {
	if quoted, end, ok := readString(text, offset, true); ok && isOptionValue {
		return quoted.span, end
	}
	start := offset + len(readQuote(text, offset))
	end = start
	for end < len(text) && !isSpace(text[end]) && !closesArgument(text, end) {
		end++
	}
	return span{start, start + len(trimClosers(text[start:end]))}, max(end+len(readQuote(text, end)), offset+1)
}

func closesArgument(text string, offset int) bool {
	quote := readQuote(text, offset)
	next := byteAt(text, offset+len(quote))
	return quote != "" && (isSpace(next) || isOneOf(next, ",])}:;"))
}

// skipArgumentSeparator skips blanks, line continuations, and the comma of a list
// together with a line break before the next quoted element.
func skipArgumentSeparator(text string, offset int) int {
	if byteAt(text, offset) == ',' {
		offset++
		next := skipWhile(truncate(text, offset+maxNameLength), offset, isSpace)
		if readQuote(text, next) != "" {
			return next
		}
	}
	return skipWhile(text, skipArgumentGap(text, offset), func(c byte) bool { return isSpace(c) && c != '\n' && c != '\r' })
}

// parseOption returns the kind of an option, and the value that is attached to it.
func parseOption(text string, argument span, options optionKinds) (kind argumentKind, attached span) {
	option := argument.slice(text)
	name, _, _ := strings.Cut(option, "=")
	if !strings.HasPrefix(option, "--") {
		name = truncate(option, len("-p"))
	}
	kind = options[name]
	isCluster := kind == 0 && len(option) <= len("-fsSLu")
	if isCluster && options["-u"] == userPasswordArgument && strings.HasSuffix(option, "u") {
		return userPasswordArgument, span{} // The last of several short options.
	}
	if kind == 0 || name == option {
		return kind, span{}
	}
	start := argument.start + len(name)
	if text[start] == '=' {
		start++
	}
	if quoted, _, ok := readString(text, start, true); ok {
		return kind, quoted.span
	}
	// A word after one dash, such as -password, is a long option.
	if kind == passwordArgument && isIdentifier(option) {
		return 0, span{}
	}
	return kind, span{start, argument.end}
}

func findArgumentSecrets(text string, argument span, kind argumentKind) []span {
	if kind != cookieArgument {
		if isSecretArgument(argument.slice(text), kind) {
			return []span{argument}
		}
		return nil
	}
	var secrets []span
	for _, cookie := range readCookies(text, value{span: argument, isDelimited: true}) {
		if cookie.isCredential && isSecretLiteral(cookie.slice(text)) {
			secrets = append(secrets, cookie.span)
		}
	}
	return secrets
}

func isSecretArgument(argument string, kind argumentKind) bool {
	user, password, _ := strings.Cut(argument, ":")
	switch {
	case kind == userPasswordArgument && password == "":
		return isRandom(user) // An API key as the user name.
	case kind == userPasswordArgument:
		return password != "password" && isSecretLiteral(strings.Trim(password, `"'`))
	case kind == ambiguousUserArgument:
		isGroup := allBytes(password, isDigit) || isIdentifier(password) || password == user
		return !isGroup && allBytes(user, isNameByte) && isSecretLiteral(password) && !isLocationOrVersion(password)
	}
	isPortMapping := isPort(user) && isPort(password)
	return isSecretLiteral(argument) && !isPortMapping && !isMetavariable(argument) && !proseWords.contains(argument)
}

// isLocationOrVersion reports whether the text after a colon belongs to a URL or an image's name.
func isLocationOrVersion(text string) bool {
	return strings.HasPrefix(text, "/") || versionPattern.MatchString(text)
}
