package doctor

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"vscuda/vsgen/base/bom"
	"vscuda/vsgen/base/finding"
	"vscuda/vsgen/base/fspath"
	"vscuda/vsgen/base/plan"
	"vscuda/vsgen/commands/addcuda"
	"vscuda/vsgen/model/project"
	"vscuda/vsgen/vs/vcxproj"
)

const (
	codeUncompiled     finding.Code = "VSC4220"
	codeMissingLibrary finding.Code = "VSC4221"
	codeNonASCIIPath   finding.Code = "VSC4222"
)

// checkFiles reports what add-cuda and upgrade would find in the sources.
func (p *checkedProject) checkFiles() {
	sources := addcuda.Survey(p.Project)
	p.findings = slices.Concat(p.findings, sources.Missing, sources.Launches(nil))
	p.uncompiled = sources.Uncompiled
	if p.cuda.Family != project.NoRules || len(p.cuda.Steps) > 0 { // In a build for the CPU, such includes are under an #if.
		p.checkLibraries(sources.Needs(sources.Compiled()))
	}
	p.findings = append(p.findings, p.scanners.inputs.Check(p.Project).Findings()...)
	if p.toolkit.Root != "" {
		p.checkRemovedAPIs()
		p.checkRemovedLibraries()
	}
	if p.cuda.Family != project.NoRules {
		p.checkPortability()
	}
	if p.machine.Windows && p.cuda.Family != project.NoRules && !bom.IsASCII(p.Dir()) {
		p.report(nil, finding.Notef(codeNonASCIIPath, "the project's path has letters outside ASCII, which some toolkits misread").
			Then("If nvcc cannot open a file that is there, move the project."))
	}
}

// checkUncompiled leaves out the files that another project builds.
func checkUncompiled(checked []*checkedProject) {
	built := map[string]bool{}
	for _, p := range checked {
		for _, file := range p.Files(project.CudaCompile, "CustomBuild") {
			if !slices.ContainsFunc(p.uncompiled, func(path string) bool { return strings.EqualFold(path, file.Path) }) {
				built[fspath.Key(file.Path)] = true
			}
		}
	}
	for _, p := range checked {
		if paths := slices.DeleteFunc(p.uncompiled, func(path string) bool { return built[fspath.Key(path)] }); len(paths) > 0 {
			p.report(nil, uncompiled(p.Path, paths, p.cuda.Family != project.NoRules || len(p.cuda.Steps) > 0))
		}
	}
}

func uncompiled(projectPath string, paths []string, buildsCuda bool) finding.Finding {
	const shown = 4
	var names, arguments []string
	for _, path := range paths[:min(shown, len(paths))] {
		names, arguments = append(names, plan.Relative(filepath.Dir(projectPath), path)), append(arguments, argument(path))
	}
	if len(paths) > shown {
		names, arguments = append(names, "..."), append(arguments, "...")
	}
	next := "Run " + commandOn(projectPath, "add-cuda") + "."
	if buildsCuda { // Such a project may keep dead code beside its own.
		next = "If the program needs that, run " + commandOn(projectPath, "add-cuda", arguments...) + "."
	}
	return finding.Warningf(codeUncompiled, "nothing compiles %s", strings.Join(names, ", ")).Then("%s", next)
}

func notLinked(projectPath string, need addcuda.Need, configurations string) finding.Finding {
	return finding.Warningf(codeMissingLibrary, "%s(%d) seems to use the %s library, which is not linked in %s",
		filepath.Base(need.File), need.Line, need.Library.Name, configurations).Then("Run %s.", commandOn(projectPath, "add-cuda", "--lib", need.Library.Name))
}

// Visual C++'s own macros bring in no CUDA library; any other may.
var ownMacros = regexp.MustCompile(`(?i)\$\((CoreLibraryDependencies|Configuration|Platform)\)`)

func (p *checkedProject) checkLibraries(needs []addcuda.Need) {
	for _, c := range p.configs {
		libraries := c.Definition("Link", "AdditionalDependencies")
		// A static library's users link for it, and a referenced one may hold the import library.
		if !c.Builds(project.Application) && !c.Builds(project.DynamicLibrary) || len(c.Items("ProjectReference")) > 0 ||
			strings.Contains(ownMacros.ReplaceAllString(libraries.Text, ""), "$(") {
			continue
		}
		for _, need := range needs {
			if !slices.ContainsFunc(need.Library.Files, c.Links) {
				p.report(libraries.Origin, notLinked(p.Path, need, vcxproj.Keys(p.lacking(need.Library.Files...))))
			}
		}
		runtimes := []string{"cudart.lib", "cudart_static.lib"}
		if p.cuda.Family == project.NvidiaRules && len(c.Items(string(project.CudaCompile))) > 0 &&
			c.Overwrites(project.Link, "AdditionalDependencies") && !slices.ContainsFunc(runtimes, c.Links) {
			p.report(libraries.Origin, finding.Warningf(codeMissingLibrary, "the linker's inputs inherit nothing, and the CUDA runtime is not among them").
				Then("Add cudart_static.lib, or tick \"Inherit from parent or project defaults\"."))
		}
	}
}

// lacking lists the configurations that link none of the libraries.
func (p *checkedProject) lacking(libraries ...string) []*vcxproj.Config {
	return slices.DeleteFunc(slices.Clone(p.configs), func(c *vcxproj.Config) bool { return slices.ContainsFunc(libraries, c.Links) })
}
