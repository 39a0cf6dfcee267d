package vcxproj

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"

	"vscuda/vsgen/base/xmledit"
	"vscuda/vsgen/model/cuda"
	"vscuda/vsgen/model/project"
	"vscuda/vsgen/vs/evaluate"
)

// The names of the settings that CudaSettings stands for.
const (
	CodeGeneration = "CodeGeneration"
	Relocatable    = "GenerateRelocatableDeviceCode"
	ToolkitDir     = "CudaToolkitCustomDir"
)

// ToolkitProperties are those by which a project can choose its toolkit's folder.
var ToolkitProperties = []string{ToolkitDir, "CudaToolkitDir"}

const defaultProps = "Microsoft.Cpp.Default.props"

// CudaSettings are the choices that a project makes for itself or inherits from its solution.
// A zero field is left as it is.
type CudaSettings struct {
	Archs       cuda.Archs
	Toolkit     cuda.Version
	AnyToolkit  bool // prefer no version
	Relocatable *bool
}

// IsZero reports whether nothing is chosen.
func (s CudaSettings) IsZero() bool {
	return s.Archs.IsZero() && s.Toolkit.IsZero() && !s.AnyToolkit && s.Relocatable == nil
}

// toolkitDir is the value of ToolkitDir. Where the variable is not set, any toolkit serves.
func (s CudaSettings) toolkitDir() string {
	if s.Toolkit.IsZero() {
		return ""
	}
	return "$(" + s.Toolkit.PathVariable() + ")"
}

// CudaConfigs lists the configurations that have CUDA rules, without Win32 if there are others.
func (p *Project) CudaConfigs() []*Config {
	all := p.Where(p.HasRules)
	if modern := Filter(all, func(c *Config) bool { return !c.IsWin32() }); len(modern) > 0 {
		return modern
	}
	return all
}

// CudaSetting is a project-wide CudaCompile setting as the rules see it. It is the zero value
// for one that Directory.Build.props gives and that the rules overwrite with their default.
func (p *Project) CudaSetting(c *Config, name string) evaluate.Value {
	value := c.Definition(string(project.CudaCompile), name)
	if value.Origin == nil || c.Anchor(value.Origin) != p.visualCppAnchor(defaultProps) {
		return value
	}
	for _, i := range p.rulesImports(c) {
		if i.Family != project.OwnRules || !i.isProps() {
			continue
		}
		// The rules keep what they give no default, or a default that tests for an earlier value.
		props, _ := p.Workspace.Plan.Read(i.Path) // Missing rules set nothing.
		if !bytes.Contains(props, []byte("<"+name+">")) {
			return value
		}
	}
	return evaluate.Value{}
}

// Architectures lists the entries of a configuration's CodeGeneration, or else the default of
// vscuda's rules. It is empty for the default of NVIDIA's rules.
func (p *Project) Architectures(c *Config) []string {
	list := slices.DeleteFunc(p.CudaSetting(c, CodeGeneration).List(), func(entry string) bool { return strings.HasPrefix(entry, "%(") })
	if len(list) == 0 && p.Cuda().Family == project.OwnRules {
		return []string{c.DefaultArchitectures()}
	}
	return list
}

// DefaultArchitectures is the keyword that vscuda's rules use where a configuration names none.
func (c *Config) DefaultArchitectures() string {
	if c.Property("UseDebugLibraries").Is("true") || strings.HasPrefix(c.Name, "Debug") {
		return cuda.Native
	}
	return cuda.AllMajor
}

// InheritCuda is SetCuda for settings that Directory.Build.props holds. The project loses its own
// values, and gets a copy only of those that do not reach its rules.
func (p *Project) InheritCuda(configs []*Config, s CudaSettings) error {
	for name, chosen := range map[string]bool{CodeGeneration: !s.Archs.IsZero(), Relocatable: s.Relocatable != nil} {
		for _, e := range p.Doc.Root.Descendants(name) {
			if chosen && p.Cuda().Family == project.OwnRules && e.Parent.Is("CudaCompile") && e.Parent.Parent.Is("ItemDefinitionGroup") && !IsLabelled(e) {
				removeWithEmptyParents(e)
			}
		}
	}
	if s.AnyToolkit || !s.Toolkit.IsZero() {
		for _, e := range p.Doc.Root.Descendants(ToolkitDir) {
			removeWithEmptyParents(e)
		}
	}
	if err := p.Reload(); err != nil {
		return err
	}
	return p.SetCuda(configs, s)
}

// SetCuda makes the settings hold in some configurations of a project that has CUDA rules.
func (p *Project) SetCuda(configs []*Config, s CudaSettings) error {
	if err := p.setToolkit(configs, s); err != nil {
		return err
	}
	use := p.Cuda()
	if !s.Archs.IsZero() {
		if err := p.SetCudaSetting(configs, CodeGeneration, p.SpellArchs(s.Archs)); err != nil {
			return err
		}
	}
	if s.Relocatable == nil {
		return nil
	}
	if err := p.SetCudaSetting(configs, Relocatable, strconv.FormatBool(*s.Relocatable)); err != nil || !*s.Relocatable || use.Family != project.NvidiaRules {
		return err
	}
	return p.linkDeviceRuntime(configs)
}

// SetCudaSetting is SetDefinition for CudaCompile, going by what the rules see.
func (p *Project) SetCudaSetting(configs []*Config, name, value string) error {
	return p.define(configs, project.CudaCompile, name, func(c *Config) func(string) string {
		if p.CudaSetting(c, name).Text == value {
			return nil
		}
		return func(string) string { return value }
	})
}

// SpellArchs is a value of CodeGeneration that the project's rules take. NVIDIA's know no
// keywords, and only one architecture for output that is not an object.
func (p *Project) SpellArchs(archs cuda.Archs) string {
	use := p.Cuda()
	if use.Family != project.NvidiaRules {
		return archs.CodeGeneration()
	}
	release, _ := cuda.Lookup(cmp.Or(use.Toolkit, cuda.Default))
	archs = archs.Explicit(release.SMs)
	if slices.ContainsFunc(p.Configs, func(c *Config) bool { return !c.CompilesObjects() }) {
		return slices.MinFunc(archs.List, func(a, b cuda.Arch) int { return cmp.Compare(a.SM, b.SM) }).Pair()
	}
	return archs.CodeGeneration()
}

// CompilesObjects reports whether CUDA files become objects, and not PTX or the like.
func (c *Config) CompilesObjects() bool {
	kind := c.Definition(string(project.CudaCompile), "NvccCompilation")
	return kind.String() == "" || kind.Is("compile")
}

func (p *Project) setToolkit(configs []*Config, s CudaSettings) error {
	if s.Toolkit.IsZero() && !s.AnyToolkit {
		return nil
	}
	use, want := p.Cuda(), s.toolkitDir()
	if use.Family == project.NvidiaRules && !s.AnyToolkit && use.Toolkit != s.Toolkit {
		if err := cmp.Or(p.SetRules(project.Rules{Family: use.Family, Toolkit: s.Toolkit}), p.PassHostSettings(configs, s.Toolkit)); err != nil {
			return err
		}
	}
	holds := func() bool {
		return !slices.ContainsFunc(configs, func(c *Config) bool {
			dir := c.Property(ToolkitDir).Text
			return dir != want && (dir != "" || use.Family != project.NvidiaRules) // NVIDIA's find their own version.
		})
	}
	if holds() {
		return nil
	}
	for _, e := range p.Doc.Root.Descendants(ToolkitDir) {
		removeWithEmptyParents(e)
	}
	if err := p.Reload(); err != nil || holds() {
		return err
	}
	if !slices.ContainsFunc(configs, func(c *Config) bool { return c.Property(ToolkitDir).Origin != nil }) {
		return p.SetGlobal(ToolkitDir, want)
	}
	// Directory.Build.props is read after Globals, and the rules after this.
	p.insertGroup(xmledit.Tag("PropertyGroup").With(xmledit.Tag(ToolkitDir).WithText(want)), p.visualCppAnchor(defaultProps))
	return p.Reload()
}
