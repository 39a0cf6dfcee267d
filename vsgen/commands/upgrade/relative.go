package upgrade

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"vscuda/vsgen/base/finding"
	"vscuda/vsgen/base/fspath"
	"vscuda/vsgen/base/xmledit"
	"vscuda/vsgen/commands/upgrade/buildinputs"
	"vscuda/vsgen/model/project"
	"vscuda/vsgen/packages"
	"vscuda/vsgen/vs/evaluate"
	"vscuda/vsgen/vs/scope"
	"vscuda/vsgen/vs/vcxproj"
)

// pathLists are the settings whose entries are files or folders that the build reads.
var pathLists = []string{
	"AdditionalIncludeDirectories", "Include", "IncludePath", "ExternalIncludePath", "AdditionalLibraryDirectories",
	"LibraryPath", "AdditionalDependencies", "ForcedIncludeFiles",
}

// Each has two groups: what comes before an absolute path, and the path.
var (
	quotedFolderOption = regexp.MustCompile(`((?:^|\s)(?:[-/]I|-L|(?i:[-/]LIBPATH:))\s*")([A-Za-z]:[\\/][^;"$%*?\n]*|/[^;"$%*?\n]+)`)
	plainFolderOption  = regexp.MustCompile(`((?:^|\s)(?:[-/]I|-L|(?i:[-/]LIBPATH:))\s*)([A-Za-z]:[\\/][^;"$%*?\s]*|/[^;"$%*?\s]+)`)
	absoluteEntry      = regexp.MustCompile(`((?:^|;)\s*"?)([A-Za-z]:[\\/][^;"$%*?\n]*|/[^;"$%*?\n]+)`)
)

// makePathsRelative rewrites the absolute paths that lead into the project's own tree, often
// as it lay on its author's machine.
func (m *member) makePathsRelative() error {
	edited := false
	for _, doc := range m.ownDocuments() {
		edited = m.makeRelativeIn(doc) || edited
	}
	if !edited {
		return nil
	}
	if filters, err := m.workspace.Open(m.Path + ".filters"); err == nil { // It must spell the items as the project does.
		m.makeRelativeIn(filters)
	}
	return m.Reload()
}

func (m *member) makeRelativeIn(doc *xmledit.Document) (edited bool) {
	isSheet := doc != m.Doc && !fspath.HasExtension(doc.Path, ".filters")
	for _, e := range doc.Root.Descendants() {
		replace := func(groups []string) string {
			old := strings.TrimRight(groups[2], ` \/`)
			path, found := m.findInTree(evaluate.Unescape(old))
			if !found {
				return groups[0]
			}
			spelled := project.Path(fspath.Relative(filepath.Dir(doc.Path), path))
			switch {
			case isSheet:
				spelled = "$(MSBuildThisFileDirectory)" + spelled
			case !isMetadata(e) || e.Is("ForcedIncludeFiles"): // These are not read from the project's folder.
				spelled = `$(MSBuildProjectDirectory)\` + spelled
			}
			if doc == m.Doc || isSheet {
				m.note(e, finding.Notef(codePath, "replaced %s with %s, which works wherever the tree lies", old, spelled))
			}
			return groups[1] + spelled + groups[2][len(old):]
		}
		switch {
		case e.Parent.Is("ItemGroup"):
			edited = e.ReplaceAttr("Include", absoluteEntry, replace) || edited
		case e.Is("AdditionalOptions", "AdditionalCompilerOptions") || isNvccCommand(e):
			edited = e.ReplaceText(quotedFolderOption, replace) || edited
			edited = e.ReplaceText(plainFolderOption, replace) || edited
		case e.Is(pathLists...), e.Parent.Is("PropertyGroup") && m.feedsPathList(e):
			edited = e.ReplaceText(absoluteEntry, replace) || edited
		}
	}
	return edited
}

// feedsPathList reports whether a list of folders is made of a property that holds an absolute path.
func (m *member) feedsPathList(property *xmledit.Element) bool {
	return buildinputs.IsAbsolute(strings.TrimSpace(property.Text())) && !property.Is(vcxproj.ToolkitProperties...) &&
		slices.ContainsFunc(m.Documents(), func(doc *xmledit.Document) bool {
			return slices.ContainsFunc(doc.Root.Descendants(pathLists...), func(list *xmledit.Element) bool {
				return strings.Contains(strings.ToLower(list.Text()), "$("+strings.ToLower(property.Name)+")")
			})
		})
}

// treeFolders lists the project's folder and those above it in its tree. The tree is its
// repository, or without one what holds its solutions.
func (m *member) treeFolders() []string {
	top := m.outermostFolder(m)
	if !fspath.Within(top, m.Dir()) {
		top = m.Dir()
	}
	if repository := m.workspace.FindAbove(top, ".git"); repository != "" {
		top = filepath.Dir(repository)
	}
	folders := []string{m.Dir()}
	for dir := m.Dir(); len(dir) > len(top); {
		dir = filepath.Dir(dir)
		folders = append(folders, dir)
	}
	return folders
}

var (
	// A folder of such a name may be anybody's, and so may any source or library.
	commonName   = regexp.MustCompile(`(?i)^(?:inc|includes?|headers?|libs?|lib(?:32|64)|bin|src|sources?|build|common|x64|x86|win32|win64|debug|release|cuda|c|shared|utils?|\.\.?|.*\.(?:c|cc|cpp|cxx|cu|cuh|h|hpp|lib)|)$`)
	installation = regexp.MustCompile(`(?i)(?:^|/)(?:Program ?(?:Files|Data)[^/]*|usr|opt)(?:/|$)`)
)

// findInTree finds the file or folder of the project's tree that an absolute path means. A path
// that is gone must end like one in the tree, by more than common names such as "include".
func (m *member) findInTree(absolute string) (string, bool) {
	folders := m.treeFolders()
	if path, ok := evaluate.FullPath(m.Dir(), absolute); ok {
		if path, found := m.workspace.Locate(path); found {
			return path, fspath.Within(folders[len(folders)-1], path)
		}
	}
	names := strings.FieldsFunc(absolute, func(r rune) bool { return r == '\\' || r == '/' })
	for cut := 1; cut <= len(names); cut++ {
		gone, kept := strings.Join(names[:cut], "/"), names[cut:]
		_, isPackage := packages.ForPath(gone)
		distinctive := !isPackage && !installation.MatchString(gone) && slices.ContainsFunc(kept, func(name string) bool { return !commonName.MatchString(name) })
		for _, folder := range folders {
			path, found := m.workspace.Locate(filepath.Join(append([]string{folder}, kept...)...))
			if found && (distinctive || m.isNamed(folder, names[cut-1])) {
				return path, true
			}
		}
	}
	return "", false
}

// isNamed reports whether a folder of the tree may have had that name: its own, or that of a
// project or solution in it.
func (m *member) isNamed(folder, name string) bool {
	solutions, projects := scope.InFolder(folder)
	return !commonName.MatchString(name) && slices.ContainsFunc(slices.Concat(solutions, projects, []string{folder + ".folder"}), func(path string) bool {
		return strings.EqualFold(fspath.Stem(path), name)
	})
}
