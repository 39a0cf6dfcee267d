// Package vcproj reads, writes and edits the .vcproj files of Visual Studio 2008 and before.
//
// The reader has no built-in knowledge of CUDA's rules. It does what Visual Studio did: it fills
// in the command line of the project's build rule, and reads that as an nvcc command.
package vcproj

import (
	"path/filepath"
	"strings"

	"github.com/google/uuid"

	"vscuda/vsgen/base/finding"
	"vscuda/vsgen/base/fspath"
	"vscuda/vsgen/base/xmledit"
	"vscuda/vsgen/model/project"
	"vscuda/vsgen/vs/evaluate"
)

const (
	codeNotVCProj    finding.Code = "VSC1250"
	codeNotConverted finding.Code = "VSC1251"
	codeMissingSheet finding.Code = "VSC1252"
	codeDroppedFlag  finding.Code = "VSC1253"
	codeRuntime      finding.Code = "VSC1254"
)

// Legacy is a .vcproj under MSBuild's names. Its toolkit paths, architectures and
// platforms are still the old ones.
type Legacy struct {
	// Project has no Studio and no Rules. Its references have a GUID but no path, which
	// only the solution knows. The path of a file may hold a $(Macro).
	project.Project
	// Emulated lists the keys of the configurations that emulate the GPU.
	Emulated []string
	// Objects lists what the nvcc commands made, as ObjectsOf does.
	Objects []string
	// HasCudaRule says that it names a build rule for .cu files, whether it has any or not.
	HasCudaRule bool
}

type reader struct {
	Legacy
	workspace *evaluate.Workspace
	doc       *xmledit.Document
	rules     []*buildRule
	listed    map[string]bool // the files so far, in lower case
	// attributes holds each configuration's tools as the .vcproj spells them, sheets included.
	attributes map[string]map[string]toolAttributes
}

// Read translates the .vcproj at an absolute path. What it cannot carry over, it reports
// to the workspace's plan.
func Read(workspace *evaluate.Workspace, path string) (Legacy, error) {
	doc, err := workspace.Open(path)
	if err != nil {
		return Legacy{}, err
	}
	r, err := readSettings(workspace, doc)
	if err != nil {
		return Legacy{}, err
	}
	r.HasCudaRule = r.ruleFor("any.cu") != nil
	r.readFiles(doc.Root.Child("Files"), "")
	return r.Legacy, nil
}

// readSettings reads all of a project but its files.
func readSettings(workspace *evaluate.Workspace, doc *xmledit.Document) (*reader, error) {
	configurations := doc.Root.Child("Configurations").Children("Configuration")
	if !doc.Root.Is("VisualStudioProject") || len(configurations) == 0 {
		return nil, finding.Errorf(codeNotVCProj, "it is not a Visual C++ project with a configuration").
			At(doc.Path, doc.Root.Line).Then("Check that it is the file you meant.")
	}
	r := &reader{workspace: workspace, doc: doc, listed: map[string]bool{}, attributes: map[string]map[string]toolAttributes{}}
	r.readIdentity()
	if err := r.readRules(); err != nil {
		return nil, err
	}
	for _, element := range configurations {
		if err := r.readConfiguration(element); err != nil {
			return nil, err
		}
	}
	return r, nil
}

func (r *reader) report(f finding.Finding, at *xmledit.Element) {
	r.workspace.Plan.Report(f.At(at.Doc.Path, at.Line))
}

func (r *reader) readIdentity() {
	root := r.doc.Root
	stem := fspath.Stem(r.doc.Path)
	if r.Name = root.Attr("Name"); r.Name == "" {
		r.Name = stem
	}
	if r.Name != stem {
		r.Globals = r.Globals.With("ProjectName", project.Text(r.Name))
	}
	for _, name := range []string{"RootNamespace", "Keyword"} {
		if value := root.Attr(name); value != "" {
			r.Globals = r.Globals.With(name, project.Text(value))
		}
	}
	r.GUID, _ = uuid.Parse(root.Attr("ProjectGUID")) // Zero tells the caller that there is none.
	for _, reference := range root.Child("References").Children() {
		if guid, err := uuid.Parse(reference.Attr("ReferencedProjectIdentifier")); err == nil {
			r.References = append(r.References, project.Reference{GUID: guid})
		} else {
			r.notConverted(reference, "the "+reference.Name)
		}
	}
}

func (r *reader) notConverted(at *xmledit.Element, what string) {
	r.report(finding.Warningf(codeNotConverted, "%s was not converted", what).Then("Set it in the new project if it is still needed."), at)
}

func (r *reader) readConfiguration(element *xmledit.Element) error {
	name, platform, _ := strings.Cut(element.Attr("Name"), "|")
	if name == "" || platform == "" {
		return finding.Errorf(codeNotVCProj, "the configuration %q is not named as Debug|Win32 is", element.Attr("Name")).
			At(r.doc.Path, element.Line).Then("Correct its Name.")
	}
	c := project.Configuration{Name: name, Platform: platform, Tools: map[project.Tool]project.Settings{}}
	tools := map[string]toolAttributes{}
	if err := r.inherit(element, &c, tools, map[*xmledit.Document]bool{}); err != nil {
		return err
	}
	r.attributes[c.Key()] = tools
	general := tools[generalTool]
	c.General = r.translate(general, generalSettings, forProject)
	for _, folder := range []project.Setting{{Name: "OutDir", Value: "OutputDirectory"}, {Name: "IntDir", Value: "IntermediateDirectory"}} {
		if value := general.get(folder.Value); value != "" {
			c.Properties = c.Properties.With(folder.Name, strings.TrimRight(forProject.expression(strings.Trim(value, `"`)), `\/`)+`\`)
		}
	}
	if r.Kind == "" {
		r.Kind = project.Kind(c.General.Get("ConfigurationType"))
	}
	if r.Kind == "" {
		r.Kind = project.Application
	}
	r.readTools(&c, tools)
	r.Configurations = append(r.Configurations, c)
	return nil
}

// generalTool stands for the attributes of the configuration itself.
const generalTool = ""

// inherit lays the tools of a configuration or .vsprops over those of its own sheets.
// The new project holds the result, since MSBuild cannot read a .vsprops.
func (r *reader) inherit(element *xmledit.Element, c *project.Configuration, tools map[string]toolAttributes, seen map[*xmledit.Document]bool) error {
	for name := range strings.SplitSeq(element.Attr("InheritedPropertySheets"), ";") {
		name = strings.Trim(name, `" `)
		if name == "" || strings.HasPrefix(name, "$(VCInstallDir)") { // Those only mark an earlier conversion.
			continue
		}
		path, found := r.locate(element, name)
		if !found {
			r.report(finding.Warningf(codeMissingSheet, "the property sheet %s was not found, so its settings are missing", name).
				Then("Set them in the new project."), element)
			continue
		}
		sheet, err := r.workspace.Open(path)
		if err == nil && !seen[sheet] {
			seen[sheet] = true
			err = r.inherit(sheet.Root, c, tools, seen)
		}
		if err != nil {
			return err
		}
	}
	for _, macro := range element.Children("UserMacro") {
		if name := macro.Attr("Name"); name == project.Identifier(name) {
			c.Properties = c.Properties.With(name, forProject.expression(macro.Attr("Value")))
		} else {
			r.notConverted(macro, "the macro "+name)
		}
	}
	tools[generalTool] = tools[generalTool].overlaid(element, r.isList)
	for _, tool := range element.Children("Tool") {
		if name := tool.Attr("Name"); name != generalTool {
			tools[name] = tools[name].overlaid(tool, r.isList)
		}
	}
	return nil
}

// locate finds a file that an element names. The solution's folder is taken to be the
// project's or one above it.
func (r *reader) locate(from *xmledit.Element, name string) (string, bool) {
	dir := filepath.Dir(from.Doc.Path)
	if rest, ok := strings.CutPrefix(name, "$(ProjectDir)"); ok {
		dir, name = filepath.Dir(r.doc.Path), "./"+rest
	}
	rest, searchAbove := strings.CutPrefix(name, "$(SolutionDir)")
	if searchAbove {
		dir, name = filepath.Dir(r.doc.Path), "./"+rest
	}
	for ; ; dir = filepath.Dir(dir) {
		if path, ok := evaluate.FullPath(dir, name); ok {
			if path, ok = r.workspace.Locate(path); ok {
				return path, true
			}
		}
		if !searchAbove || dir == filepath.Dir(dir) {
			return "", false
		}
	}
}
