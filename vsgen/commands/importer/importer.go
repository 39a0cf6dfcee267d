// Package importer makes a solution of a build that was written for another build system.
//
// transcript and cmake find the build's commands, graph turns them into targets, and cscan reads
// the sources. This package maps targets to projects, and options to settings.
package importer

import (
	"cmp"
	"context"
	"path/filepath"

	"vscuda/vsgen/base/finding"
	"vscuda/vsgen/base/fspath"
	"vscuda/vsgen/base/plan"
	"vscuda/vsgen/base/progress"
	"vscuda/vsgen/cuda/apihistory"
	"vscuda/vsgen/cuda/portability"
	"vscuda/vsgen/cuda/rules"
	"vscuda/vsgen/foreign/cmake"
	"vscuda/vsgen/foreign/cscan"
	"vscuda/vsgen/foreign/graph"
	"vscuda/vsgen/foreign/transcript"
	"vscuda/vsgen/model/cuda"
	"vscuda/vsgen/model/project"
	"vscuda/vsgen/model/studio"
	"vscuda/vsgen/toolchain"
	"vscuda/vsgen/vs/vcxproj"
)

// Options says what to import. Every field but Source may be zero.
type Options struct {
	Source      string   // a CMakeLists.txt, Makefile, compile_commands.json, log, source or folder
	Arguments   []string // VAR=VALUE and goals, or more sources
	Preset      string   // CMake's
	NoCMake     bool     // take a folder's sources although it has a CMakeLists.txt
	Root        string   // where the build starts, if not in the source's folder
	Out         string   // the solution's folder
	Name        string   // the solution's
	Slnx        bool
	Studio      studio.Version
	CUDA        cuda.Version // whose removed architectures and APIs count
	Archs       cuda.Archs   // instead of the build's
	AllowNoCuda bool
	Force       bool // overwrite the user's edits of an earlier import
}

// Result is what an import would write.
type Result struct {
	Plan     *plan.Plan
	Solution string
	Projects []project.Project
}

// job is one import.
type job struct {
	Options
	plan    *plan.Plan
	build   *graph.Build
	record  *record
	tools   toolchain.Target
	toolkit apihistory.Target
	// globals and general pick a toolkit and compiler that go together, if the defaults do not.
	globals, general project.Settings
	scanner          cscan.Scanner
	facts            map[*graph.Unit]cscan.Facts
	dropped          droppedFlags
	spelled          map[string]string // paths, since most files share their folders
	secrets          []secret
	outputs          map[string]*graph.Target // by the file that the build links
	targetNames      map[*graph.Target]string // of those files, in the solution
	generated        map[string]bool          // by the solution's steps
}

// Import plans the solution. Only a Makefile or a CMake project makes it run the build's code.
func Import(ctx context.Context, options Options) (*Result, error) {
	j := &job{
		Options: options, plan: &plan.Plan{}, facts: map[*graph.Unit]cscan.Facts{}, spelled: map[string]string{}, secrets: environmentSecrets(),
		outputs: map[string]*graph.Target{}, generated: map[string]bool{},
	}
	build, err := j.readBuild(ctx)
	if err != nil {
		return nil, err
	}
	j.build = build
	if j.record == nil { // CMake needs the tools before it can run.
		j.leaveBuildFolder()
		err = j.open(ctx, build.Dir)
	}
	if err = cmp.Or(err, j.checkCuda()); err != nil {
		return nil, err
	}
	j.plan.Report(build.Findings...)
	units := build.Units()
	for i, u := range units {
		if progress.Step(ctx, i, len(units), "Reading "+filepath.Base(u.Source)); ctx.Err() != nil {
			return nil, ctx.Err()
		}
		j.factsOf(u)
	}
	j.inferTargets()
	for _, t := range build.Targets {
		if t.Kind != project.Utility {
			j.outputs[t.Output] = t
		}
	}
	j.placeSteps()
	j.sortTargets()
	j.stageKept()

	projects, err := j.projects(ctx)
	if err != nil {
		return nil, err
	}
	for _, flag := range build.DeviceLinkFlags {
		j.dropped.add(whyRules, flag)
	}
	if isCMakeList(j.Source) { // CMake adds these options by itself.
		for _, why := range []string{whyRules, whyConfig, whyNeedless, whyPackage} {
			delete(j.dropped.flags, why)
		}
	}
	j.plan.Report(j.dropped.findings(j.Source)...)
	j.reportSources()
	if build.UsesCuda {
		if err := rules.Add(j.plan, filepath.Join(j.Out, rules.Folder)); err != nil {
			return nil, err
		}
	}
	solution, err := j.write(projects)
	return &Result{j.plan, solution, projects}, err
}

// open reads the record in the solution's folder, which is dir unless the user named another.
func (j *job) open(ctx context.Context, dir string) (err error) {
	j.Out = fspath.Real(cmp.Or(j.Out, dir))
	if j.record, err = readRecord(j.plan, j.Out); err == nil {
		j.chooseTools(ctx)
	}
	return err
}

// chooseTools settles the Visual Studio to write for and the toolkit to port to.
func (j *job) chooseTools(ctx context.Context) {
	if j.Studio.Year == 0 {
		j.Studio, _ = studio.ByYear(j.record.Studio)
	}
	target := toolchain.FindMachine(ctx).Choose(toolchain.Constraints{Year: j.Studio.Year, MinYear: rules.OldestStudio, CUDA: j.CUDA})
	j.tools, j.Studio, j.general = target, target.Studio, j.general.With("PlatformToolset", target.Toolset)
	if target.VCToolsVersion != "" {
		j.general = j.general.With("VCToolsVersion", target.VCToolsVersion)
	}
	if target.NotDefault { // Where this variable is not set, any toolkit serves.
		j.globals = j.globals.With(vcxproj.ToolkitDir, "$("+target.CUDA.PathVariable()+")")
	}
	release := target.Release(ctx)
	j.toolkit = apihistory.Target{Version: release.Version, SMs: release.SMs}
}

// isKept reports whether a path is in the folder for CMake's output. The scans stay out of it:
// a first import has not written it yet, and a second must give the same result.
func (j *job) isKept(path string) bool {
	return fspath.Within(filepath.Join(j.Out, cmake.Folder), path)
}

func (j *job) ownDirs(dirs []string) []string {
	var own []string
	for _, dir := range dirs {
		if j.build.PlaceOf(dir) == graph.Own && !j.isKept(dir) {
			own = append(own, dir)
		}
	}
	return own
}

func (j *job) factsOf(u *graph.Unit) cscan.Facts {
	facts, known := j.facts[u]
	if !known && j.isKept(u.Source) {
		return cscan.Facts{Source: &portability.Source{}}
	}
	if !known {
		facts = j.scanner.Facts(portability.Unit{
			Path: u.Source, IsC: u.Language == transcript.C, IsCUDA: u.Language == transcript.CUDA,
			IncludeDirs: j.ownDirs(u.Includes), Defines: append([]string{"WIN32"}, u.Defines...),
		})
		if u.ForMSVC && !isCMakeList(j.Source) { // MSVC has compiled it. CMake only says how it would try.
			facts.Hits = nil
		}
		j.facts[u] = facts
	}
	return facts
}

// reportSources says what MSVC will not compile, and what no linker will link.
func (j *job) reportSources() {
	for _, u := range j.build.Units() {
		for _, hit := range j.factsOf(u).Hits {
			if setting := hit.Prevention.String(); setting != "" {
				j.plan.Report(finding.Notef(hit.ID, "%s; added %s", hit.Cause, setting).At(hit.Path, hit.Line))
			} else {
				j.plan.Report(hit.Finding())
			}
		}
	}
	for _, target := range j.build.Targets {
		var units []cscan.Facts
		for _, part := range append([]*graph.Target{target}, target.Uses...) {
			for _, u := range part.Units {
				units = append(units, j.factsOf(u))
			}
		}
		j.plan.Report(j.scanner.Linkage(units)...)
	}
}
