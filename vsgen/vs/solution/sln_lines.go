package solution

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"vscuda/vsgen/base/bom"
	"vscuda/vsgen/base/finding"
)

// lines is a text file that is edited line by line. Line numbers stay valid during edits.
type lines struct {
	path     string
	raw      []string // with their ends; UTF-8, unless codePage is set
	inserted map[int]string
	newline  string
	start    []byte // of the file, which tells its encoding
	codePage bool   // Visual Studio reads a file without a BOM in the system's code page
	ascii    bool
	lossy    bool // the file or an inserted text does not survive the encoding
}

func splitLines(path string, content []byte) *lines {
	l := &lines{path: path, start: content, inserted: map[int]string{}, newline: "\r\n"}
	text := bom.Decode(content)
	l.lossy = !bytes.Equal(bom.Encode(text, content), content)
	l.ascii = bom.IsASCII(string(content))
	l.codePage = !utf8.ValidString(text)
	for text != "" {
		end := len(text)
		if i := strings.IndexAny(text, "\r\n"); i >= 0 {
			end = i + 1
			if rest := strings.TrimLeft(text[i:], "\r"); strings.HasPrefix(rest, "\n") { // CR CR LF is CR LF converted twice.
				end = len(text) - len(rest) + 1
			}
			if len(l.raw) < 3 { // The blank first line is often another tool's.
				l.newline = text[i:end]
			}
		}
		l.raw, text = append(l.raw, text[:end]), text[end:]
	}
	return l
}

// text is a line without the space around it.
func (l *lines) text(i int) string {
	line := l.raw[i]
	if l.codePage {
		line, _ = systemCodePage().NewDecoder().String(line)
	}
	return strings.TrimSpace(line)
}

func (l *lines) indent(i int) string {
	return l.raw[i][:len(l.raw[i])-len(strings.TrimLeft(l.raw[i], " \t"))]
}

// encode spells new text in the file's encoding.
func (l *lines) encode(text string) string {
	if l.codePage {
		encoded, err := systemCodePage().NewEncoder().String(text)
		l.lossy = l.lossy || err != nil
		return encoded
	}
	if l.ascii && !bom.IsASCII(text) {
		l.start = bom.UTF8
	}
	return text
}

// insert adds whole lines before line i, after those already added there.
func (l *lines) insert(i int, texts ...string) {
	l.inserted[i] += l.encode(strings.Join(texts, l.newline) + l.newline)
}

// replace changes the last occurrence of old in a line.
func (l *lines) replace(i int, old, text string) {
	at := strings.LastIndex(l.raw[i], l.encode(old))
	if at < 0 {
		l.lossy = true
		return
	}
	l.raw[i] = l.raw[i][:at] + l.encode(text) + l.raw[i][at+len(l.encode(old)):]
}

func (l *lines) remove(i int) { l.raw[i] = "" }

func (l *lines) bytes() ([]byte, error) {
	if l.lossy {
		return nil, finding.Errorf(codeEncoding, "the change cannot be written in the file's encoding").
			At(l.path, 0).Then("Save the file as UTF-8 with a signature, and run the command again.")
	}
	var out bytes.Buffer
	for i, line := range l.raw {
		out.WriteString(l.inserted[i])
		out.WriteString(line)
	}
	if tail := l.inserted[len(l.raw)]; tail != "" {
		if last := out.Bytes()[out.Len()-1]; last != '\n' && last != '\r' {
			out.WriteString(l.newline)
		}
		out.WriteString(tail)
	}
	return bom.Encode(out.String(), l.start), nil
}
