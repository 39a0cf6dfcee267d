package winsource

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"vscuda/vsgen/base/finding"
	"vscuda/vsgen/base/fspath"
	"vscuda/vsgen/cxx"
)

// facts is what one file, or a source with all its headers, takes from Windows.
type facts struct {
	uses            map[string]bool // spelled as in the prelude's tables
	declares        map[string]bool // the names of those tables that the code has its own of
	includes        map[string]bool // by a source so far, in lower case
	usesLibrary     bool            // it includes something in angle brackets
	choosesFeatures bool            // it defines a macro that must come before any header of the system
	usesOpenGL      bool
	codePage        bool
	libraries       []string
	notes           []finding.Finding
}

func newFacts() *facts {
	return &facts{uses: map[string]bool{}, declares: map[string]bool{}, includes: map[string]bool{}}
}

// merge adds a file's facts, without the uses whose header has been included by now.
func (f *facts) merge(other *facts) {
	for use := range other.uses {
		if header := impliedHeaders[use]; !f.includes[header] && !f.includes["c"+strings.TrimSuffix(header, ".h")] {
			f.uses[use] = true
		}
	}
	maps.Copy(f.declares, other.declares)
	f.usesLibrary = f.usesLibrary || other.usesLibrary
	f.choosesFeatures = f.choosesFeatures || other.choosesFeatures
	f.usesOpenGL = f.usesOpenGL || other.usesOpenGL
	f.codePage = f.codePage || other.codePage
	f.notes = append(f.notes, other.notes...)
}

var featureMacro = regexp.MustCompile(`^(_(POSIX(_C)?|XOPEN|ISOC\w+|BSD|DEFAULT|FORTIFY|LARGEFILE\w*)_SOURCE|_(FILE_OFFSET|TIME)_BITS|_GLIBCXX_\w+|__STDC_WANT_\w+)$`)

var openGLHeader = regexp.MustCompile(`(?i)(^|/)(gl|glu|glut|freeglut|cuda_gl_interop)\.h$`)

// selfLinking holds the headers whose Windows versions name their library in a #pragma.
var selfLinking = map[string]string{"gl/glut.h": "freeglut.lib", "gl/freeglut.h": "freeglut.lib", "glut.h": "freeglut.lib", "freeglut.h": "freeglut.lib"}

// knownNames holds each name that the prelude's tables have in some form.
var knownNames = func() map[string]bool {
	names := map[string]bool{"__declspec": true, "min": true, "max": true}
	for _, use := range slices.Concat(slices.Collect(maps.Keys(keywords)), slices.Collect(maps.Keys(impliedHeaders)), floatFunctions) {
		names[strings.Trim(use, ":(")] = true
	}
	return names
}()

// readFacts reads a file whose dead branches are blank.
func readFacts(file *cxx.File) *facts {
	f := newFacts()
	for _, include := range file.Includes() {
		f.usesLibrary = f.usesLibrary || !include.Quoted
		f.usesOpenGL = f.usesOpenGL || openGLHeader.MatchString(include.Name)
		if library := selfLinking[fspath.Key(include.Name)]; library != "" {
			f.libraries = append(f.libraries, library)
		}
	}
	for _, library := range file.Libraries() {
		f.libraries = append(f.libraries, library.Name)
	}
	for _, d := range file.Directives {
		if d.Name == "define" {
			f.choosesFeatures = f.choosesFeatures || featureMacro.MatchString(d.Macro())
			if knownNames[d.Macro()] {
				f.declares[d.Macro()] = true
			}
		}
	}
	tokens := file.Tokens()
	for i, token := range tokens {
		if token.Kind == cxx.Name && knownNames[token.Text] && (token.Directive == nil || token.Directive.Name != "include") {
			f.readName(file, tokens, i)
		}
		if token.Kind == cxx.Literal && !utf8.ValidString(token.Text) {
			f.codePage = true
			if prefix := tokens.At(i - 1); prefix.End == token.Start && slices.Contains([]string{"L", "u", "U", "u8"}, prefix.Text) {
				f.notes = append(f.notes, finding.Warningf(codeEncoding, "the file is saved in a code page, from which gcc cannot make this wide string").
					At(file.Path, file.Line(token.Start)).Then(saveAs))
			}
		}
	}
	f.checkEncoding(file)
	return f
}

// beforeExpression holds the words that a name follows without being declared.
var beforeExpression = strings.Fields("return else case do throw sizeof new const static extern inline typedef volatile constexpr unsigned signed")

func (f *facts) readName(file *cxx.File, tokens cxx.Tokens, i int) {
	name, before, after := tokens[i].Text, tokens.At(i-1), tokens.At(i+1).Text
	_, isKeyword := keywords[name]
	followsType := before.Kind == cxx.Name && before.Directive == nil && tokens[i].Directive == nil && !slices.Contains(beforeExpression, before.Text)
	switch {
	case name == "__declspec" || name == "_declspec":
		f.uses[name] = true
		if end := tokens.Match(i + 1); tokens.Is(i+2, "align") && end > 0 && definesType(tokens, end+1) {
			f.notes = append(f.notes, finding.Warningf(codeAlignment, "gcc does not align a type whose __declspec(align) comes before %s", tokens.At(end+1).Text).
				At(file.Path, file.Line(tokens[i].Start)).Then("Put it after that word, or use alignas there."))
		}
	case isKeyword && after != ";" && after != "=":
		f.uses[name] = true
	case before.Text == "." || before.Text == "->":
	case before.Text == "::" && tokens.At(i-2).Text == "std":
		f.uses["::"+name], f.uses["::"+name+"("] = true, true
	case before.Text == "::" && tokens.At(i-2).Kind == cxx.Name:
	case isKeyword, followsType && (after == "(" || after == ";" || after == "="), before.Text == "using":
		f.declares[name] = true
	default:
		if after == "(" {
			name += "("
		}
		f.uses[name] = true
		// Without std::, only names that a program is unlikely to have itself are taken for the library's.
		if impliedHeaders[name] == "" && strings.Contains(name, "_") || slices.Contains([]string{"sort(", "reverse(", "find(", "transform("}, name) {
			f.uses["::"+name] = true
		}
	}
}

// definesType reports whether a struct, class or union is defined at token i.
func definesType(tokens cxx.Tokens, i int) bool {
	return slices.Contains([]string{"struct", "class", "union"}, tokens.At(i).Text) && (tokens.Is(i+1, "{") || tokens.Is(i+2, "{") || tokens.Is(i+2, ":"))
}

const saveAs = `Save it as "UTF-8 with signature", which both compilers read.`

// checkEncoding names the ways of saving a file that gcc misreads.
func (f *facts) checkEncoding(file *cxx.File) {
	if file.IsUTF16() {
		f.notes = append(f.notes, finding.Warningf(codeEncoding, "the file is saved as UTF-16, which gcc cannot read").At(file.Path, 0).Then(saveAs))
	}
	if utf8.ValidString(file.Source) {
		return
	}
	number := 0
	for line := range strings.Lines(file.Source) {
		if number++; !utf8.ValidString(line) && hidesBackslash(strings.TrimRight(line, "\r\n")) {
			f.notes = append(f.notes, finding.Warningf(codeEncoding, "the file is saved in a double-byte code page such as Shift-JIS or GBK, "+
				"and gcc takes half of a character here for a backslash").At(file.Path, number).Then(saveAs))
		}
	}
}

// hidesBackslash reports whether a line has a double-byte character that ends in a backslash, in a
// literal or at the line's end. A Western letter before an escape such as \n is none.
func hidesBackslash(line string) bool {
	const firstLead = 0x81
	inDoubleByteText := false
	for i := 0; i+1 < len(line); i++ {
		if line[i] < firstLead {
			inDoubleByteText = false
			continue
		}
		i++
		inLiteral := strings.Count(line[:i], `"`)%2 == 1
		if line[i] == '\\' && (i+1 == len(line) || inLiteral && (inDoubleByteText || line[i+1] >= firstLead)) {
			return true
		}
		inDoubleByteText = line[i] >= firstLead
	}
	return false
}
