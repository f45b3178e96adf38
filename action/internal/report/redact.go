package report

import (
	"reflect"
	"regexp"

	"example.com/culprit/analyzer/redact"
)

// identifierPattern matches the fields that hold links and keys, which redaction would
// break. None of them is text from a log.
var identifierPattern = regexp.MustCompile(`(URL|ID)$|^(Repository|Fingerprint|Class|Kind|Key)$`)

// Redact returns a copy of value in which every string has been redacted, except
// links and keys. All published text passes through it. It visits each field that
// is encoded as JSON, so a field that is added later is covered by default.
func Redact[T any](redactor *redact.Redactor, value T) T {
	redactValue(redactor, reflect.ValueOf(&value).Elem())
	return value
}

// redactValue replaces slices, maps and pointers by copies, since the original shares them.
func redactValue(redactor *redact.Redactor, value reflect.Value) {
	switch value.Kind() {
	case reflect.String:
		value.SetString(redactor.Redact(value.String()))
	case reflect.Struct:
		for field, fieldValue := range value.Fields() {
			isPublished := field.IsExported() && field.Tag.Get("json") != "-"
			if isPublished && !identifierPattern.MatchString(field.Name) {
				redactValue(redactor, fieldValue)
			}
		}
	case reflect.Pointer:
		if !value.IsNil() {
			value.Set(copyRedacted(redactor, value.Elem()).Addr())
		}
	case reflect.Slice:
		if value.Len() > 0 {
			value.Set(reflect.AppendSlice(reflect.Zero(value.Type()), value))
		}
		for i := range value.Len() {
			redactValue(redactor, value.Index(i))
		}
	case reflect.Map:
		if value.Len() > 0 {
			redacted := reflect.MakeMap(value.Type())
			for key, element := range value.Seq2() {
				redacted.SetMapIndex(key, copyRedacted(redactor, element))
			}
			value.Set(redacted)
		}
	}
}

func copyRedacted(redactor *redact.Redactor, value reflect.Value) reflect.Value {
	copied := reflect.New(value.Type()).Elem()
	copied.Set(value)
	redactValue(redactor, copied)
	return copied
}
