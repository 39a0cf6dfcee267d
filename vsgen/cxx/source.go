// Package cxx reads C, C++ and CUDA files: their tokens, #if branches and includes.
// It also edits them in place. It expands no macros and parses no C++.
package cxx

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"vscuda/vsgen/base/bom"
)

// MaxSize bounds a scanned file. Larger ones are generated tables.
const MaxSize = 64 << 20

// File is a scanned source. Source, Text and Code have the same length, so an offset fits all.
type File struct {
	Path       string
	Source     string // without a byte order mark, and with UTF-16 as UTF-8
	Text       string // without comments
	Code       string // also without the contents of string and character literals
	Directives []Directive

	content    string
	lineStarts []int
	outline    *Outline
}

// Read scans the file at path.
func Read(path string) (*File, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Size() > MaxSize {
		return nil, fmt.Errorf("%s is not a source file of at most %d MiB", path, MaxSize>>20)
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return Scan(path, string(content)), nil
}

// Scan scans content, in any encoding, as the file at path.
func Scan(path, content string) *File {
	text := shared(bom.Decode([]byte(content)), content)
	f := &File{Path: path, Source: text, content: content, lineStarts: make([]int, 1, 1+strings.Count(text, "\n"))}
	f.Text, f.Code = blank(hideTrailBytes(text))
	f.Text = shared(f.Text, text)
	f.Code = shared(f.Code, f.Text)
	for i := range len(text) {
		if text[i] == '\n' {
			f.lineStarts = append(f.lineStarts, i+1)
		}
	}
	f.readDirectives()
	return f
}

// shared returns kept if it equals text, so that a large project's files are not held four times.
func shared(text, kept string) string {
	if text == kept {
		return kept
	}
	return text
}

// IsUTF16 reports whether the file starts with a byte order mark of UTF-16.
func (f *File) IsUTF16() bool {
	return strings.HasPrefix(f.content, string(bom.UTF16LE)) || strings.HasPrefix(f.content, string(bom.UTF16BE))
}

// Line is the line of an offset, counted from 1.
func (f *File) Line(offset int) int {
	line, _ := slices.BinarySearch(f.lineStarts, offset+1)
	return line
}

// logicalLine is the line of Code that begins at start, with those that a backslash joins to it.
func (f *File) logicalLine(start int) string {
	end := start
	for line := range strings.Lines(f.Code[start:]) {
		end += len(line)
		if !strings.HasSuffix(strings.TrimRight(line, "\r\n"), `\`) {
			break
		}
	}
	return f.Code[start:end]
}

// Formatters split the brackets with spaces. "operator<< <T>" is no launch.
var launchPattern = regexp.MustCompile(`(\boperator\s*)?<\s*<\s*<[^<]`)

// Launches lists the lines that launch a kernel with <<< >>>.
func (f *File) Launches() []int {
	var lines []int
	for _, match := range launchPattern.FindAllStringSubmatchIndex(f.Code, -1) {
		conflictMarker := match[0] > 0 && f.Code[match[0]-1] == '<'
		if match[2] < 0 && !conflictMarker {
			lines = append(lines, f.Line(match[0]))
		}
	}
	return lines
}
