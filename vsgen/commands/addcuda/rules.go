package addcuda

import (
	"cmp"
	"slices"
	"strings"

	"vscuda/vsgen/base/bom"
	"vscuda/vsgen/base/finding"
	"vscuda/vsgen/base/fspath"
	"vscuda/vsgen/base/xmledit"
	"vscuda/vsgen/cuda/rules"
	"vscuda/vsgen/model/cuda"
	"vscuda/vsgen/model/project"
	"vscuda/vsgen/model/studio"
	"vscuda/vsgen/vs/scope"
	"vscuda/vsgen/vs/vcxproj"
)

// ensureRules keeps the rules or steps with which the project runs nvcc, and otherwise adds rules.
func (e *projectJob) ensureRules() error {
	if e.before.Family != project.NoRules {
		return e.keepRules()
	}
	sources := slices.DeleteFunc(slices.Clone(e.files), func(path string) bool { return e.sources.add(path).role == nvcc || isHeader(path) })
	if e.Family == project.NoRules && len(sources) > 0 {
		e.model = findStepToCopy(e.project, sources)
	}
	hasItems := len(e.project.Files(project.CudaCompile)) > 0
	if unseen := e.project.UnseenImports(); hasItems && len(unseen) > 0 && e.Family == project.NoRules {
		// A second set of rules would compile each file twice.
		e.plan.Report(finding.Warningf(codeKeptRules, "the project has CUDA files, and this import, which cannot be followed here, may bring their rules").
			At(unseen[0].Element.Doc.Path, unseen[0].Element.Line).Then("If it does not, run the command again with --rules."))
	} else if e.model == nil && (len(sources) > 0 || hasItems) {
		return e.addRules()
	}
	e.targets = preferX64(e.project.Configs)
	e.chosen.Toolkit = cmp.Or(e.Toolkit, cuda.Default)
	e.warnOfUnused(map[string]bool{
		"--rules": e.Family != project.NoRules, "--cuda": !e.Toolkit.IsZero(), "--arch": !e.Archs.IsZero(), "--rdc": e.Relocatable,
	}, "no CUDA rules that vscuda knows build this project", "Run vscuda upgrade --rules vscuda to give it rules.")
	return nil
}

func preferX64(configs []*vcxproj.Config) []*vcxproj.Config {
	if x64 := vcxproj.Filter(configs, (*vcxproj.Config).IsX64); len(x64) > 0 {
		return x64
	}
	return configs
}

// buildsARM64 reports whether c is for Windows on ARM64, and the chosen rules compile for that.
func (e *projectJob) buildsARM64(c *vcxproj.Config) bool {
	return strings.EqualFold(c.Platform, "ARM64") && !c.Builds(project.Utility) && !c.Builds(vcxproj.Makefile) &&
		e.chosen.Family == project.NvidiaRules && e.chosen.Toolkit.AtLeast(13, 4)
}

func (e *projectJob) keepRules() (err error) {
	use := e.before
	e.warnOfUnused(map[string]bool{
		"--rules": e.Family != project.NoRules && e.Family != use.Family,
		"--cuda":  !e.Toolkit.IsZero() && e.Toolkit != use.Toolkit && !e.prefers(e.Toolkit),
	}, "the project keeps the CUDA rules that it has", "Run vscuda upgrade with that flag to change them.")
	if e.chosen, err = e.chooseToolchain(studio.Version{}, use.Family, use.Toolkit); err != nil {
		return err
	}
	if use.RulesDir != "" {
		if err := rules.Add(e.plan, use.RulesDir); err != nil {
			return err
		}
	}
	if len(use.Props) == 0 || len(use.Targets) == 0 { // One import without the other builds nothing.
		r := project.Rules{Family: use.Family, Dir: e.project.Relative(cmp.Or(use.RulesDir, e.rulesDir()))}
		if err := e.project.SetRules(r); err != nil {
			return err
		}
	}
	if !buildsWin32(use) {
		if err := e.ensureX64(e.project, e.solutions, map[string]bool{}); err != nil {
			return err
		}
	}
	withRules := e.project.Where(e.project.HasRules)
	preferred := preferX64(withRules)
	e.targets = vcxproj.Filter(withRules, func(c *vcxproj.Config) bool { return slices.Contains(preferred, c) || e.buildsARM64(c) })
	if lacking := e.project.Where(func(c *vcxproj.Config) bool { return c.IsX64() && !e.project.HasRules(c) }); len(lacking) > 0 {
		at := e.project.Cuda().Targets[0].Element
		e.plan.Report(finding.Warningf(codeNoCudaThere, "the condition on this import leaves %s without CUDA", vcxproj.Keys(lacking)).
			At(at.Doc.Path, at.Line).Then("If that is not meant, check the condition and the toolkit that it looks for."))
	}
	return nil
}

// prefers reports whether the project already points vscuda's rules at a toolkit.
func (e *projectJob) prefers(toolkit cuda.Version) bool {
	return slices.ContainsFunc(e.pins(e.project.Configs), func(pin vcxproj.Pin) bool { return pin.Toolkit == toolkit })
}

func (e *projectJob) pins(configs []*vcxproj.Config) []vcxproj.Pin {
	var pins []vcxproj.Pin
	for _, c := range configs {
		pins = append(pins, c.Pins()...)
	}
	return pins
}

func (e *projectJob) addRules() error {
	if err := e.ensureX64(e.project, e.solutions, map[string]bool{}); err != nil {
		return err
	}
	e.targets = e.project.Where(func(c *vcxproj.Config) bool {
		return c.IsX64() && !c.Builds(project.Utility) && !c.Builds(vcxproj.Makefile)
	})
	if len(e.targets) == 0 {
		return finding.Errorf(codeCannotBuild, "no configuration builds a program or library for x64 or Win32").At(e.path, 0).
			Then("Set Configuration Type in the project's properties, or add x64 in the Configuration Manager.")
	}
	peer := e.peer()
	requested, err := e.chooseRules(peer)
	if err != nil {
		return err
	}
	e.targets = append(e.targets, e.project.Where(e.buildsARM64)...)
	dir := cmp.Or(peer.RulesDir, e.rulesDir())
	r := project.Rules{Family: e.chosen.Family, Dir: e.project.Relative(dir), Toolkit: e.chosen.Toolkit}
	if err := e.labelled(labelRules, func() error { return e.project.SetRules(r) }); err != nil {
		return err
	}
	if others := e.project.Where(func(c *vcxproj.Config) bool { return !slices.Contains(e.targets, c) }); len(others) > 0 {
		e.report(finding.Notef(codeNoCudaThere, "%s will skip the CUDA files, since the project gets CUDA only for x64 programs and libraries", vcxproj.Keys(others)).
			Then("Code that calls them will not link there."))
	}
	if r.Family == project.NvidiaRules {
		return e.labelled(labelRules, func() error { return e.project.SetUpNvidia(e.targets, r.Toolkit) })
	}
	return e.labelled(labelRules, func() error { return e.setUpOwnRules(dir, requested) })
}

// chooseRules follows the toolkit that the project's folders or its solution already use,
// since two must not mix. It returns the toolkit that was requested in any way, or zero.
func (e *projectJob) chooseRules(peer vcxproj.Cuda) (requested cuda.Version, err error) {
	pins := e.pins(e.targets)
	requested = e.Toolkit
	follow := func(toolkit cuda.Version, at *xmledit.Element) {
		requested = toolkit
		e.plan.Report(finding.Notef(codePinned, "this names CUDA %s, so the new kernels use that toolkit too", toolkit).
			At(at.Doc.Path, at.Line).Then("Run vscuda upgrade to move all to another."))
	}
	if requested.IsZero() && len(pins) > 0 {
		pin := slices.MaxFunc(pins, func(a, b vcxproj.Pin) int { return a.Toolkit.Compare(b.Toolkit) })
		follow(pin.Toolkit, pin.Element)
	} else if requested.IsZero() && !peer.Toolkit.IsZero() && e.Family != project.OwnRules {
		follow(peer.Toolkit, slices.Concat(peer.Props, peer.Targets)[0].Element)
	}
	for _, pin := range pins {
		if pin.Toolkit != requested {
			e.plan.Report(finding.Warningf(codePinned, "this names CUDA %s, but the kernels use %s", pin.Toolkit, requested).
				At(pin.Element.Doc.Path, pin.Element.Line).Then("Run vscuda upgrade --cuda %s, so that two toolkits do not mix.", requested))
		}
	}
	vs, known := e.project.Studio()
	if !known || vs.Year == 2017 && e.Family == project.OwnRules { // Later Visual Studios build with its toolset too.
		vs = studio.Version{}
	}
	e.chosen, err = e.chooseToolchain(vs, e.Family, requested)
	if e.chosen.Family == project.NvidiaRules || !requested.IsZero() {
		e.warnIfAbsent(e.chosen.Toolkit)
	}
	return requested, err
}

// peer is how the first other project of the nearest solution that has CUDA rules has them.
func (j *job) peer() vcxproj.Cuda {
	if len(j.solutions) == 0 {
		return vcxproj.Cuda{}
	}
	for _, part := range (scope.Target{Solution: j.solutions[0]}).Parts() {
		path, _ := j.workspace.Locate(part.Project)
		content, _ := j.plan.Read(path) // One that cannot be read is no precedent.
		if fspath.Key(path) == fspath.Key(j.path) || !strings.Contains(strings.ToLower(bom.Decode(content)), "cuda") {
			continue
		}
		if other, err := vcxproj.Read(j.workspace, path, j.solutionPath()); err == nil && other.Cuda().Family != project.NoRules {
			return other.Cuda()
		}
	}
	return vcxproj.Cuda{}
}

func (e *projectJob) setUpOwnRules(dir string, requested cuda.Version) error {
	chosenElsewhere := slices.ContainsFunc(e.targets, func(c *vcxproj.Config) bool { return c.Property(vcxproj.ToolkitDir).String() != "" })
	if !chosenElsewhere || !e.Toolkit.IsZero() && !vcxproj.SharedCuda(e.workspace, e.project.Dir()).Toolkit.IsZero() {
		if err := e.project.SetCuda(e.targets, vcxproj.CudaSettings{Toolkit: requested}); err != nil {
			return err
		}
	}
	return rules.Add(e.plan, dir)
}
