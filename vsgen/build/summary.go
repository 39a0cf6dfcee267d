package build

import (
	"errors"
	"io/fs"
	"regexp"
	"runtime"
	"slices"

	"vscuda/vsgen/base/finding"
	"vscuda/vsgen/base/fspath"
	"vscuda/vsgen/model/cuda"
	"vscuda/vsgen/model/project"
	"vscuda/vsgen/packages"
	"vscuda/vsgen/vs/scope"
	"vscuda/vsgen/vs/solution"
	"vscuda/vsgen/vs/vcxproj"
)

// summary is what a project and its imports say in one configuration. It serves only
// to choose tools and to share out the cores, before there is an MSBuild to ask.
type summary struct {
	path           string
	configurations []solution.Configuration
	evaluated      []*vcxproj.Config // none for a .vcproj, or a project that only MSBuild can read
	usesCUDA       bool
	packages       []packages.Package
	nvidiaRules    cuda.Version // the version of NVIDIA's rules that it imports

	config              *vcxproj.Config // the one of evaluated that the job builds
	toolset             string          // "" if it is not known
	pinsCompiler        bool            // it sets VCToolsVersion
	prefersCompiler     string          // it sets that only where this version exists
	pinsToolkit         bool            // it sets the toolkit's folder
	prefersToolkit      cuda.Version    // it sets that to a version's variable, which a machine may lack
	cudaFiles, cppFiles int
	references          []string
	libraries           []cuda.Library
}

// summarize reads the part of a summary that holds in every configuration.
func (j *Job) summarize(path string) (*summary, error) {
	document, err := j.workspace.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, finding.Errorf(scope.CodeNothing, "the project file does not exist").At(path, 0).
			Then("Restore it, or remove it from the solution.")
	} else if err != nil {
		return nil, err
	}
	s := &summary{path: path}
	if fspath.HasExtension(path, ".vcproj") {
		for _, list := range document.Root.Children("Configurations") {
			for _, c := range list.Children("Configuration") {
				s.configurations = append(s.configurations, solution.ParseConfiguration(c.Attr("Name")))
			}
		}
		return s, nil
	}
	// MSBuild has the last word on a project that the evaluator refuses.
	if p, err := vcxproj.Read(j.workspace, path, j.Target.SolutionPath()); err == nil {
		rules := p.Cuda()
		s.evaluated, s.usesCUDA, s.nvidiaRules = p.Configs, rules.Family != project.NoRules, rules.Toolkit
		s.packages = packages.Declared(p)
		for _, c := range p.Configs {
			s.configurations = append(s.configurations, solution.Configuration{Name: c.Name, Platform: c.Platform})
		}
	}
	return s, nil
}

var preferencePattern = regexp.MustCompile(`(?i)^\$\(CUDA_PATH_V(\d+_\d+)\)\\?$`)

// configure reads the rest for one configuration, or for the first if the project lacks that one.
func (s *summary) configure(configuration solution.Configuration) {
	if len(s.evaluated) == 0 {
		return
	}
	c := s.evaluated[max(0, slices.Index(s.configurations, configuration))]
	s.config = c
	if toolset := c.Property("PlatformToolset"); toolset.Known {
		s.toolset = toolset.String()
	}
	if version := c.Property("VCToolsVersion"); version.Doubtful {
		s.prefersCompiler = version.String()
	} else {
		s.pinsCompiler = version.String() != ""
	}
	for _, name := range vcxproj.ToolkitProperties {
		if match := preferencePattern.FindStringSubmatch(c.Property(name).String()); match != nil {
			s.prefersToolkit, _ = cuda.ParseVersion(match[1])
		} else if c.Property(name).String() != "" {
			s.pinsToolkit = true
		}
	}
	s.cudaFiles, s.cppFiles = len(c.Items("CudaCompile")), len(c.Items("ClCompile"))
	s.usesCUDA = s.usesCUDA || s.cudaFiles > 0
	for _, reference := range c.Items("ProjectReference") {
		if reference.Path != "" {
			s.references = append(s.references, reference.Path)
		}
	}
	for _, name := range c.Definition("Link", "AdditionalDependencies").List() {
		if library, ok := cuda.LibraryNamed(name); ok {
			s.libraries = append(s.libraries, library)
		}
	}
}

// add puts a project in the job's summaries, with those that it refers to at any depth.
// A reference that cannot be read is left for MSBuild to report.
func (j *Job) add(s *summary, configuration solution.Configuration) {
	if j.summaryOf(s.path) != nil {
		return
	}
	s.configure(configuration)
	j.summaries, j.byPath[fspath.Key(s.path)] = append(j.summaries, s), s
	for _, path := range s.references {
		if j.summaryOf(path) != nil {
			continue
		}
		path, _ = j.workspace.Locate(path)
		if !scope.IsProject(path) {
			j.otherProjects = append(j.otherProjects, path)
		} else if referenced, err := j.summarize(path); err == nil {
			j.add(referenced, configuration)
		}
	}
}

// anyUsesCUDA looks at the target's projects and their references before a configuration is chosen.
// Only on ARM64 does that choice depend on it.
func (j *Job) anyUsesCUDA() bool {
	if runtime.GOARCH != "arm64" {
		return false
	}
	trial := newJob(j.Target, j.options)
	for _, part := range j.Target.Parts() {
		if s, err := trial.summarize(part.Project); err == nil {
			trial.add(s, solution.Configuration{})
		}
	}
	return slices.ContainsFunc(trial.summaries, func(s *summary) bool { return s.usesCUDA })
}

func (j *Job) summaryOf(path string) *summary { return j.byPath[fspath.Key(path)] }
