package upgrade

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"vscuda/vsgen/base/finding"
	"vscuda/vsgen/base/xmledit"
	"vscuda/vsgen/commands/upgrade/buildinputs"
	"vscuda/vsgen/model/cuda"
	"vscuda/vsgen/model/project"
	"vscuda/vsgen/vs/vcxproj"
)

const (
	slash = `[\\/]+`
	// A folder up to the toolkit's own. It cannot run over the start of a second path.
	installedRoot = `(?:\b[A-Z]:|\$\(Program\w+\)|%Program\w+%)` + slash + `(?:[^\\/;:"'<>|\n]+` + slash + `)*?CUDA` + slash + `v(?:\d+\.\d+|\$\(\w+\))`
	oldestRoot    = `\b[A-Z]:` + slash + `CUDA\b` // of CUDA 3.1 and before
	rootVariable  = `(?:\$\(|%)CUDA_(?:PATH(?:_V\d+_\d+)?|(?:INC|LIB|BIN)_PATH)(?:\)|%)`
	platform      = `(?:x64\b|Win32\b|\$\(Platform(?:Name)?\))`
	knownFolder   = `(?:[\\/]*(?:\.\.` + slash + `)?(include\b|bin(?:64)?\b|lib(?:64)?\b(?:` + slash + platform + `)?))?`
)

var (
	toolkitPath     = regexp.MustCompile(`(?i)(` + installedRoot + `|` + oldestRoot + `|` + rootVariable + `)` + knownFolder + `([\\/]*)([\w$.*-]?)`)
	versionInRoot   = regexp.MustCompile(`(?i)v(\d+[._]\d+)[)%]?$`)
	versionVariable = regexp.MustCompile(`(?i)\bCUDA_PATH_V(\d+_\d+)`)
	variableFolder  = regexp.MustCompile(`(?i)CUDA_(INC|LIB|BIN)_PATH`)
	// Two words of a command, or a folder of cuDNN.
	notOneRoot = regexp.MustCompile(`(?i)\.\w{3}\s|\s[-./$%]|cudnn`)
	// Under any other name, CUDA\v10.1 may be a library's build for that toolkit.
	nvidiaParent = regexp.MustCompile(`(?i)(?:nvidia|toolkit)[^\\/]*` + slash + `CUDA` + slash + `[^\\/]+$`)
	plainParent  = regexp.MustCompile(`(?i)(?::|[\\/(%](?:program[^\\/]*|tools?|sdks?|apps?|dev|opt|local|software))` + slash + `CUDA` + slash + `[^\\/]+$`)
)

func (m *member) fixToolkitPaths(e *xmledit.Element) {
	replace := func(groups []string) string {
		path, stale := m.toolkitFolder(e, groups[1], groups[2], groups[3]+groups[4])
		if !stale || path == groups[0] {
			return groups[0]
		}
		tail := len(groups[3]) + len(groups[4])
		m.note(e, finding.Notef(codePath, "replaced %s with %s, so that one toolkit serves the whole build",
			groups[0][:len(groups[0])-tail], strings.TrimRight(strings.TrimSuffix(path, groups[4]), `\/`)))
		return path
	}
	replaceEverywhere(e, "cuda", toolkitPath, replace)
}

// toolkitFolder spells a path in the toolkit for the target. The path is a root, one of the
// toolkit's folders or none, and the start of what follows.
func (m *member) toolkitFolder(e *xmledit.Element, root, folder, rest string) (path string, stale bool) {
	kind := strings.ToLower(folder)
	if match := variableFolder.FindStringSubmatch(root); match != nil {
		if m.Configs[0].Property(match[0]).Origin != nil {
			return "", false // The project sets it, and is fixed there.
		}
		kind = cmp.Or(kind, strings.ToLower(match[1]))
	}
	isVariable := strings.Contains(strings.ToUpper(root), "CUDA_")
	version, namesVersion := cuda.Version{}, m.target.pinned || m.target.preferred
	if match := versionInRoot.FindStringSubmatch(root); match != nil {
		version, _ = cuda.ParseVersion(match[1])
	}
	switch {
	case namesVersion && (version == m.target.Version || !isVariable && strings.HasSuffix(root, ")")):
		return "", false
	case !isVariable && !m.isToolkitRoot(root, version, kind):
		return "", false
	case e.Doc == m.Doc && m.family != project.NoRules && isMetadata(e) && !e.Is("Import"):
		return inToolkitOfRules(kind, rest), true
	case strings.EqualFold(strings.Trim(root, "$()%"), "CUDA_PATH"):
		return "", false
	}
	path = "$(CUDA_PATH)"
	if namesVersion {
		path = "$(" + m.target.Version.PathVariable() + ")"
	}
	switch {
	case strings.HasPrefix(kind, "inc"):
		path += `\include`
	case strings.HasPrefix(kind, "bin"):
		path += `\bin`
	case kind == "lib" && folder != "" && strings.HasSuffix(rest, "$"):
		path += `\lib` // The user's own macro names the platform.
	case strings.HasPrefix(kind, "lib") && strings.ContainsAny(folder, `\/`):
		path += `\` + folder
	case strings.HasPrefix(kind, "lib"):
		path += `\lib\x64`
	case rest != "" && !strings.ContainsAny(rest[:1], `\/`):
		path += `\` // The variable of CUDA 4 ended in one.
	}
	return path + rest, true
}

func (m *member) isToolkitRoot(root string, version cuda.Version, kind string) bool {
	if len(root) <= len(`C:\\CUDA`) { // In later years, this is the user's own folder or cuDNN's.
		return kind != "" && m.convertedFrom != ""
	}
	_, released := cuda.Lookup(version)
	return !notOneRoot.MatchString(root) && (nvidiaParent.MatchString(root) || plainParent.MatchString(root) && (released || version.IsZero()))
}

// warnOfOtherToolkits names what was too doubtful to replace, so that no mixture is silent.
func (m *member) warnOfOtherToolkits() error {
	for _, c := range m.Where((*vcxproj.Config).IsX64) {
		for _, pin := range c.Pins() {
			if _, released := cuda.Lookup(pin.Toolkit); released && pin.Toolkit != m.target.Version && pin.Element != nil && !m.selectsToolkit[pin.Element.Doc] {
				m.note(pin.Element, finding.Warningf(codeByHand, "%s still names a folder for CUDA %s", pin.Element.Name, pin.Toolkit).
					Then("If it is the toolkit, remove it. If it is a library, name its build for CUDA %s.", m.target.Version))
			}
		}
	}
	return nil
}

// inToolkitOfRules names a folder of the toolkit that the rules have found.
func inToolkitOfRules(kind, rest string) string {
	switch {
	case strings.HasPrefix(kind, "inc"):
		return "$(CudaToolkitIncludeDir)" + rest
	case strings.HasPrefix(kind, "bin"):
		return "$(CudaToolkitBinDir)" + rest
	case kind == "lib" && strings.HasSuffix(rest, "$"):
		return "$(CudaToolkitDir)lib" + rest
	case strings.HasPrefix(kind, "lib"):
		return "$(CudaToolkitLibDir)" + rest
	}
	// It ends in a backslash, which would protect a closing quote.
	return "$(CudaToolkitDir)" + cmp.Or(strings.TrimLeft(rest, `\/`), ".")
}

// versionSelectors finds the elements by which a file chooses among installed toolkits.
// Giving them all one version would wreck that.
func (m *member) versionSelectors(doc *xmledit.Document) map[*xmledit.Element]bool {
	selectors, versions := map[*xmledit.Element]bool{}, map[string]bool{}
	var first *xmledit.Element
	for _, e := range doc.Root.Descendants() {
		for _, match := range versionVariable.FindAllStringSubmatch(e.Attr("Condition"), -1) {
			selectors[e], versions[match[1]], first = true, true, cmp.Or(first, e)
		}
	}
	if len(versions) < 2 {
		return nil
	}
	if !versions[fmt.Sprintf("%d_%d", m.target.Version.Major, m.target.Version.Minor)] {
		m.note(first, finding.Warningf(codeByHand, "the file chooses among %d toolkits itself, and CUDA %s is not one of them", len(versions), m.target.Version).
			Then("Add a choice for %s.", m.target.Version.PathVariable()))
	}
	return selectors
}

// removeStale removes an element that would lead the build back to old tools, and reports whether it did.
func (m *member) removeStale(e *xmledit.Element) bool {
	text, why := strings.TrimSpace(e.Text()), ""
	switch {
	case text == "":
	case e.Is(vcxproj.ToolkitProperties...) && !m.target.preferred && m.family != project.NoRules && m.namesOtherToolkit(text):
		why = "it names another toolkit than the rules would use"
	case e.Is("Emulation") && e.Parent.Is("CudaCompile") && strings.EqualFold(text, "true"):
		why = "CUDA no longer emulates a GPU"
	case e.Is("VCBinDir", "NvccPath") && e.Parent.Is("CudaCompile") && m.movesToolkit():
		why = "the rules find the compilers"
	}
	if why == "" {
		return false
	}
	m.note(e, finding.Notef(codePath, "removed %s, which was %s: %s", e.Name, text, why))
	e.Remove()
	return true
}

func (m *member) movesToolkit() bool {
	return m.family != m.before.Family || m.family == project.NvidiaRules && !m.before.Toolkit.IsZero() && m.before.Toolkit != m.target.Version
}

var anyVersion = regexp.MustCompile(`(?i)(?:\bv|_V|cuda\W?)(\d+[._]\d+)`)

func (m *member) namesOtherToolkit(folder string) bool {
	if match := anyVersion.FindStringSubmatch(folder); match != nil {
		version, _ := cuda.ParseVersion(match[1])
		return version != m.target.Version || m.before.Family != project.OwnRules && m.family == project.OwnRules
	}
	return m.movesToolkit() && buildinputs.IsAbsolute(folder)
}
