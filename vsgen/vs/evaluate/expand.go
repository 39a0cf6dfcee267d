package evaluate

import (
	"path/filepath"
	"strings"

	"vscuda/vsgen/base/fspath"
	"vscuda/vsgen/base/xmledit"
	"vscuda/vsgen/model/project"
)

// scope is where an expression stands.
type scope struct {
	*Evaluation
	element  *xmledit.Element
	setting  string                  // the property that is being set, in lower case
	metadata func(name string) Value // nil where %(...) is plain text
	depth    int
}

// Expand resolves the properties in an expression that stands in element, with the
// values that they have at the end.
func (e *Evaluation) Expand(element *xmledit.Element, text string) Value {
	return scope{Evaluation: e, element: element}.expand(text)
}

func (s scope) expand(text string) Value {
	if !strings.Contains(text, "(") {
		return known(text)
	}
	result := Value{Known: true}
	var out strings.Builder
	for text != "" {
		length := 1
		if startsReference(text) {
			length = referenceLength(text)
			part := s.reference(text[:length])
			result.Known = result.Known && part.Known
			result.Doubtful = result.Doubtful || part.Doubtful
			if part.Origin != nil || part.parts != nil {
				result.parts = append(result.parts, &part)
			}
			out.WriteString(part.Text)
		} else {
			out.WriteByte(text[0])
		}
		if text = text[length:]; out.Len() > MaxValueSize {
			s.pastLimit(s.element, "a value grows past the limit of %d MiB", MaxValueSize>>20)
			return Value{}
		}
	}
	result.Text = out.String()
	s.spend(s.element, len(result.Text))
	return result
}

// reference resolves one $(...), %(...) or @(...).
func (s scope) reference(text string) Value {
	if s.depth++; s.depth > maxNesting || !strings.HasSuffix(text, ")") {
		return Value{Text: text}
	}
	body := strings.TrimSpace(text[2 : len(text)-1])
	var value Value
	switch {
	case text[0] == '$' && isName(body):
		value = s.property(body)
	case text[0] == '$':
		value = s.function(body)
	case text[0] == '%' && s.metadata != nil:
		value = s.metadata(body)
	case text[0] == '%':
		value = known(text)
	}
	if !value.Known && value.Text == "" {
		value.Text = text
	}
	return value
}

// property is the value of $(name). A name that the project's own files set in some
// configuration is theirs, and empty until they do. Any other may come from outside.
func (s scope) property(name string) Value {
	name = strings.ToLower(name)
	if value := s.properties[name]; value != nil {
		return *value
	}
	if suffix, ok := strings.CutPrefix(name, "msbuildthisfile"); ok {
		return pathProperty(s.element.Doc.Path, suffix, string(filepath.Separator))
	}
	fromOutside := name == s.setting || s.unread && setByVisualCpp[name]
	return Value{Known: s.ownNames[name] && !fromOutside}
}

// pathProperty is MSBuildThisFile or MSBuildProject followed by suffix.
func pathProperty(path, suffix, directoryEnd string) Value {
	text, ok := map[string]string{
		"":          filepath.Base(path),
		"file":      filepath.Base(path),
		"name":      fspath.Stem(path),
		"extension": filepath.Ext(path),
		"fullpath":  path,
		"directory": filepath.Dir(path) + directoryEnd,
	}[suffix]
	return Value{Text: project.Text(text), Known: ok}
}

func isName(text string) bool { return text != "" && nameLength(text) == len(text) }

func nameLength(text string) int {
	for i := range len(text) {
		b := text[i] | 0x20
		if (b < 'a' || b > 'z') && (text[i] < '0' || text[i] > '9') && text[i] != '_' && text[i] != '-' {
			return i
		}
	}
	return len(text)
}
