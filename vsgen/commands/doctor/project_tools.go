package doctor

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"vscuda/vsgen/base/finding"
	"vscuda/vsgen/commands/upgrade"
	"vscuda/vsgen/model/cuda"
	"vscuda/vsgen/model/project"
	"vscuda/vsgen/toolchain"
	"vscuda/vsgen/vs/evaluate"
	"vscuda/vsgen/vs/vcxproj"
)

const (
	codeRulesMissing  finding.Code = "VSC4202"
	codeToolset       finding.Code = "VSC4203"
	codeMixedToolkits finding.Code = "VSC4204"
	codeNoX64         finding.Code = "VSC4205"
	codeStaleCopy     finding.Code = "VSC4206"
)

// checkRules finds the toolkit that builds the project, and the rules that it imports.
func (p *checkedProject) checkRules() {
	m, imports := p.machine, slices.Concat(p.cuda.Props, p.cuda.Targets)
	wanted := m.ToolkitsForProject(p.cuda.Toolkit, upgrade.PreferredToolkit(p.Project))
	if len(wanted) > 0 {
		p.toolkit = wanted[0]
	}
	if best, _ := m.best(); p.toolkit.Root != "" && p.toolkit.Root != best.Toolkit.Root && !p.toolkit.FitHost(m.Host).Works() {
		p.report(nil, m.hostClash(p.toolkit, p.toolkit.FitHost(m.Host)).Then("Run %s.", p.command("set", "--cuda any")))
	}
	for _, i := range imports {
		if i.Missing && i.Family == project.OwnRules {
			p.reportStale(i.Element, finding.Errorf(codeRulesMissing, "the project imports vscuda's rules, and they are not in %s", p.cuda.RulesDir).
				Then("Restore that folder, or correct the import's path."), "writes them; commit that folder")
		}
	}
	if len(p.cuda.Targets) == 0 || len(p.cuda.Props) == 0 {
		p.report(imports[0].Element, finding.Errorf(codeRulesMissing, "the project imports only one of the rules' .props and .targets").
			Then("Run %s.", p.command("add-cuda")))
	}
	if !m.Windows || p.cuda.Toolkit.IsZero() {
		return
	}
	s, _, found := p.studio(p.configs[0])
	switch fromStudio := strings.Contains(imports[0].Project.Text, "BuildCustomizations"); {
	case len(wanted) == 0:
		p.reportStale(imports[0].Element, finding.Errorf(codeRulesMissing, "the project imports NVIDIA's rules for CUDA %s, which is not installed", p.cuda.Toolkit).
			Then("Install that version."), "moves it to the installed toolkit")
	case found && fromStudio && s.Integration(p.cuda.Toolkit) != toolchain.Installed && !p.fallsBackOnExtras(s):
		p.report(imports[0].Element, finding.Errorf(codeRulesMissing, "%s is installed, but its rules are %s in %s", p.toolkit, s.Integration(p.cuda.Toolkit), s.Name).
			Then("Run %s, which needs none of them. %s", p.command("upgrade", "--rules vscuda"), copyIntegration(s, p.toolkit)))
	}
}

// fallsBackOnExtras reports whether the project takes NVIDIA's rules from the toolkit's own folder here.
func (p *checkedProject) fallsBackOnExtras(s toolchain.Studio) bool {
	_, err := os.Stat(filepath.Join(extrasOf(p.toolkit), "CUDA "+p.cuda.Toolkit.String()+".props"))
	return err == nil && s.Integration(p.cuda.Toolkit) == toolchain.Missing &&
		slices.ContainsFunc(p.cuda.Props, func(i vcxproj.RulesImport) bool { return strings.Contains(i.Project.Text, "visual_studio_integration") })
}

// checkWithoutRules finds CUDA items that no rules build.
func (p *checkedProject) checkWithoutRules() {
	for _, i := range p.configs[0].Imports {
		if strings.EqualFold(i.Name(), "CUDA .props") {
			p.report(i.Element, finding.Errorf(codeRulesMissing, "the CUDA version in the import's name is empty").Then("Give its property a value."))
			return
		}
	}
	// An import whose name is not known may be the rules.
	unknown := slices.ContainsFunc(p.configs[0].Imports, func(i evaluate.Import) bool {
		return i.Missing || i.Path == "" && !strings.Contains(i.Project.Text, "$(VCTargetsPath)") && !strings.Contains(i.Project.Text, "$(UserRootDir)")
	})
	if files := p.Files(project.CudaCompile); len(files) > 0 && !unknown {
		p.report(files[0].Element, finding.Warningf(codeRulesMissing, "the project has CUDA items and imports no CUDA rules, so nothing compiles them").
			Then("Unless that is meant, run %s.", p.command("add-cuda")))
	}
}

// studio is the Visual Studio and compiler that a configuration asks for, preferably one with its rules.
func (p *checkedProject) studio(c *vcxproj.Config) (s toolchain.Studio, compiler toolchain.Compiler, found bool) {
	toolset, pinned := c.Property("PlatformToolset"), c.Property("VCToolsVersion")
	choice, found := p.machine.CompilerForProject(toolset.String(), pinned.String(), p.cuda.Toolkit)
	if !found && !pinned.Known { // vscuda's own pin holds only where that compiler exists.
		choice, found = p.machine.CompilerForProject(toolset.String(), "", p.cuda.Toolkit)
	}
	return choice.Studio, choice.Compiler, found
}

// checkToolset judges the compiler that Visual Studio itself would take for the project.
func (p *checkedProject) checkToolset() {
	if _, ok := p.machine.newestCompiler(); !ok {
		return
	}
	for _, c := range p.configs {
		toolset := c.Property("PlatformToolset")
		s, compiler, found := p.studio(c)
		if !found {
			p.reportStale(toolset.Origin, finding.Errorf(codeToolset, "the toolset %s is not installed", strings.TrimSpace(toolset.String()+" "+c.Property("VCToolsVersion").String())).
				Then("Add it in the Visual Studio Installer."), "moves it to an installed one")
			continue
		}
		fit := p.toolkit.FitCompiler(compiler)
		if p.toolkit.Root == "" || fit.Works() {
			continue
		}
		f := finding.Errorf(codeToolset, "%s", fit.Reason).Then("Install %s.", p.machine.RecommendToolkit(compiler))
		effect := "moves it to a pair that works"
		if other, ok := (toolchain.Machine{Studios: []toolchain.Studio{s}, Toolkits: []toolchain.Toolkit{p.toolkit}}).Best(toolchain.Constraints{}); ok {
			f = f.Then("Set Platform Toolset to %s and Advanced > MSVC Toolset Version to %s, which `vscuda build` chooses by itself.", other.Compiler.Toolset, other.Compiler.Version)
			effect = ""
		}
		if strings.Contains(c.Definition("CudaCompile", "AdditionalOptions").Text, "allow-unsupported-compiler") {
			f.Severity, f.Text = finding.Warning, f.Text+"; the project overrides the check"
		}
		p.reportStale(toolset.Origin, f, effect)
	}
}

// checkPins finds a project that takes parts of two toolkits.
func (p *checkedProject) checkPins() {
	var pins []vcxproj.Pin
	for _, i := range slices.Concat(p.cuda.Props, p.cuda.Targets) {
		// Imports under conditions are alternatives.
		if !i.Toolkit.IsZero() && !i.Element.HasAttr("Condition") && !i.Element.Parent.HasAttr("Condition") {
			pins = append(pins, vcxproj.Pin{Toolkit: i.Toolkit, Element: i.Element})
		}
	}
	for _, c := range p.configs {
		all := slices.Concat(pins, c.Pins())
		for _, pin := range all {
			if pin.Toolkit != all[0].Toolkit {
				p.reportStale(pin.Element, finding.Warningf(codeMixedToolkits, "this names CUDA %s, and %s(%d) names CUDA %s",
					pin.Toolkit, filepath.Base(all[0].Element.Doc.Path), all[0].Element.Line, all[0].Toolkit).
					Then("If this is the toolkit's folder, remove it. If it is a library's, name its build for the same toolkit."), "leaves one toolkit")
				return
			}
		}
		for _, pin := range c.Pins() {
			// That property only prefers a toolkit.
			if p.toolkit.Root != "" && pin.Toolkit != p.toolkit.Version && !pin.Element.Is(vcxproj.ToolkitDir) {
				p.reportStale(pin.Element, finding.Warningf(codeMixedToolkits, "this names CUDA %s, and %s builds the project here", pin.Toolkit, p.toolkit).
					Then("If this is the toolkit's folder, remove it. If it is a library's, name its build for the same toolkit."), "leaves one toolkit")
			}
		}
	}
}

func (p *checkedProject) checkPlatform() {
	win32 := p.Where((*vcxproj.Config).IsWin32)
	if len(win32) == len(p.Configs) && (p.toolkit.Root == "" || p.toolkit.Version.AtLeast(9, 0)) {
		p.reportStale(win32[0].Element, finding.Errorf(codeNoX64, "the project has only 32-bit configurations, and CUDA needs x64").
			Then("Add x64 in Build > Configuration Manager."), "adds x64")
	}
	arm64 := p.Where(func(c *vcxproj.Config) bool { return strings.EqualFold(c.Platform, "ARM64") })
	if len(arm64) == len(p.Configs) && p.machine.Windows && p.toolkit.Root != "" && !p.toolkit.Version.AtLeast(13, 4) {
		p.report(arm64[0].Element, finding.Errorf(codeNoX64, "the project has only ARM64 configurations, and %s cannot build for Windows on ARM64", p.toolkit).
			Then("Install CUDA 13.4 or later, or add x64 in Build > Configuration Manager."))
	}
}

var copiedDLL = regexp.MustCompile(`(?i)((?:\$\(CUDA_PATH\)|\$\(CudaToolkit\w*Dir\)|%CUDA_PATH%)[\\/]*(?:bin[\\/]+)?(x64[\\/]+)?)?(?:cudart64_(\d+)|(?:cu|npp|nv)\w*64_[\w*]+|cu\w*\*)\.dll`)

var rulesFolder = regexp.MustCompile(`(?i)CudaToolkit(?:Bin|Dll)Dir`)

// checkCopySteps finds steps that copy the DLLs of another toolkit, or from where they no longer are.
func (p *checkedProject) checkCopySteps() {
	version := p.toolkit.Version
	for _, doc := range p.Documents() {
		for _, step := range doc.Root.Descendants("Command") {
			for _, match := range copiedDLL.FindAllStringSubmatch(step.Text(), -1) {
				fault := ""
				if match[3] != "" && match[3] != runtimeDLLNumber(version) {
					fault = fmt.Sprintf("the runtime of %s is cudart64_%s.dll", p.toolkit, runtimeDLLNumber(version))
				} else if match[1] != "" && match[2] == "" && version.Major >= 13 && !rulesFolder.MatchString(match[1]) {
					fault = fmt.Sprintf(`the DLLs of %s are in bin\x64`, p.toolkit)
				}
				if fault != "" && p.toolkit.Root != "" {
					p.reportStale(step, finding.Warningf(codeStaleCopy, "a build step copies %s, and %s", match[0], fault).
						Then("Copy the DLL from the toolkit under its present name."), "corrects the step")
				}
			}
		}
	}
}

func runtimeDLLNumber(v cuda.Version) string {
	switch {
	case v.Major >= 12:
		return fmt.Sprint(v.Major)
	case v.Major == 11:
		return "110"
	}
	return fmt.Sprint(v.Major*10 + v.Minor)
}
