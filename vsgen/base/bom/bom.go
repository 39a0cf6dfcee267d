// Package bom reads and writes text by its byte order mark. Text without one keeps its
// bytes, whatever its code page.
package bom

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The marks, for Encode.
var (
	UTF8    = []byte("\xef\xbb\xbf")
	UTF16LE = []byte("\xff\xfe")
	UTF16BE = []byte("\xfe\xff")
)

// Decoder drops the mark and turns UTF-16 into UTF-8.
func Decoder() transform.Transformer { return unicode.BOMOverride(encoding.Nop.NewDecoder()) }

// Decode applies Decoder to a whole file.
func Decode(content []byte) string {
	text, _, _ := transform.Bytes(Decoder(), content) // Invalid input is replaced, not refused.
	return string(text)
}

// IsASCII reports whether text has the same bytes in UTF-8 and in every code page.
func IsASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf })
}

// Encode writes text with the mark that like starts with, if any.
func Encode(text string, like []byte) []byte {
	chosen := encoding.Nop
	switch {
	case bytes.HasPrefix(like, UTF8):
		chosen = unicode.UTF8BOM
	case bytes.HasPrefix(like, UTF16LE):
		chosen = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(like, UTF16BE):
		chosen = unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	content, _, _ := transform.Bytes(chosen.NewEncoder(), []byte(text))
	return content
}
