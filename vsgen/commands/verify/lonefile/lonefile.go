// Package lonefile gives a single .cu file a project in the user's cache, so that run and
// verify can take it, and leave nothing in its folder.
package lonefile

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/google/uuid"
	"github.com/rogpeppe/go-internal/lockedfile"

	"vscuda/vsgen/base/cache"
	"vscuda/vsgen/base/finding"
	"vscuda/vsgen/base/fspath"
	"vscuda/vsgen/base/plan"
	"vscuda/vsgen/build"
	"vscuda/vsgen/commands/addcuda"
	"vscuda/vsgen/cuda/rules"
	"vscuda/vsgen/cxx"
	"vscuda/vsgen/model/cuda"
	"vscuda/vsgen/model/project"
	"vscuda/vsgen/packages"
	"vscuda/vsgen/toolchain"
	"vscuda/vsgen/vs/vcxproj"
)

const codeUTF16 finding.Code = "VSC3004"

// Is reports whether a PATH is a CUDA source file.
func Is(path string) bool { return fspath.HasExtension(path, ".cu") && fspath.IsFile(path) }

// Project brings the file's project up to date, and returns it with the options that run its
// program in the current folder.
func Project(ctx context.Context, file string, options build.Options) (string, build.Options, error) {
	root, err := cache.Dir()
	if err != nil {
		return "", options, err
	}
	// Only the folder's links are followed, since the file's includes are found beside the link.
	file = filepath.Join(fspath.Real(filepath.Dir(file)), filepath.Base(file))
	name := project.Identifier(fspath.Stem(file))
	path := filepath.Join(fspath.Real(root), "files", fmt.Sprintf("%.6x", sha256.Sum256([]byte(file))), name+".vcxproj")
	options.Properties = append(slices.Clone(options.Properties), build.Property{Name: "LocalDebuggerWorkingDirectory", Value: fspath.Real(".")})
	return path, options, update(ctx, path, name, file, options)
}

// update plans the project from nothing, as add-cuda would on an empty one. Only files that differ are written.
func update(ctx context.Context, path, name, file string, options build.Options) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	unlock, err := lockedfile.MutexAt(filepath.Join(dir, "lock")).Lock()
	if err != nil {
		return err
	}
	defer unlock()

	var p plan.Plan
	machine := toolchain.FindMachine(ctx)
	sources := new(cxx.Reader).Walk([]string{file}, cxx.Search{Dirs: []string{filepath.Dir(file)}})
	if err := refuseUTF16(sources); err != nil {
		return err
	}
	empty, err := emptyProject(&p, dir, name, file, sources, machine.Choose(toolchain.Constraints{Year: options.Year, MinYear: rules.OldestStudio, CUDA: options.CUDA}))
	if err != nil {
		return err
	}
	if !fspath.IsFile(path) { // add-cuda looks for it on the disk.
		if err := os.WriteFile(path, nil, 0o666); err != nil {
			return err
		}
	}
	if err := p.Write(path, vcxproj.RenderProject(empty)); err != nil {
		return err
	}
	if err := rules.Refresh(&p, filepath.Join(dir, rules.Folder)); err != nil {
		return err
	}
	if _, err := addcuda.Add(ctx, &p, addcuda.Options{
		Project: path, Files: []string{file}, Family: project.OwnRules, Archs: cuda.Archs{Keyword: cuda.Native}, Toolkits: machine.Toolkits,
		Relocatable: slices.ContainsFunc(sources.Files, launchesFromDevice),
	}); err != nil {
		return err
	}
	history, err := cache.Scratch() // There is nothing for the user to undo.
	if err != nil {
		return err
	}
	defer os.RemoveAll(history)
	return p.Apply(history)
}

// refuseUTF16 spares the user gcc's pages of null characters. cl reads such files.
func refuseUTF16(sources *cxx.Graph) error {
	for _, file := range sources.Files {
		if runtime.GOOS != "windows" && file.IsUTF16() {
			return finding.Errorf(codeUTF16, "the file is saved as UTF-16, which gcc cannot read").At(file.Path, 0).Then("Save it as UTF-8.")
		}
	}
	return nil
}

// launchesFromDevice reports whether a file uses dynamic parallelism, which needs relocatable device code.
func launchesFromDevice(file *cxx.File) bool {
	launches := file.Launches()
	return len(launches) > 0 && slices.ContainsFunc(file.Outline().Items, func(item *cxx.Item) bool {
		if item.Body == nil || len(item.Head) == 0 {
			return false
		}
		head := file.Code[item.Head[0].Start:item.Head.End()]
		first, last := file.Line(item.Head[0].Start), file.Line(item.Tokens.End())
		return (strings.Contains(head, "__global__") || strings.Contains(head, "__device__")) &&
			slices.ContainsFunc(launches, func(line int) bool { return first <= line && line <= last })
	})
}

// emptyProject is a console program without sources, with the packages that the file includes.
func emptyProject(p *plan.Plan, dir, name, file string, sources *cxx.Graph, target toolchain.Target) (project.Project, error) {
	empty := project.Project{
		Name: name, GUID: uuid.NewSHA1(uuid.NameSpaceURL, []byte(file)), Kind: project.Application, Studio: target.Studio,
		Globals: project.Settings{{Name: "ImportDirectoryBuildProps", Value: "false"}, {Name: "ImportDirectoryBuildTargets", Value: "false"}},
	}
	var sheets []string
	for _, include := range sources.Edges {
		if pkg, known := packages.ForHeader(include.Name); known && include.Path == "" {
			sheet, err := packages.Supply(p, dir, pkg, "")
			if err != nil {
				return empty, err
			}
			sheets = append(sheets, fspath.Relative(dir, sheet))
		}
	}
	slices.Sort(sheets)
	for _, c := range vcxproj.StandardConfigurations(empty, cuda.Archs{}) {
		c.Sheets = slices.Compact(slices.Clone(sheets))
		c.Tools[project.ClCompile] = c.Tools[project.ClCompile].With("LanguageStandard", "stdcpp17").
			With("AdditionalIncludeDirectories", project.List("AdditionalIncludeDirectories", filepath.Dir(file)))
		c.Tools[project.CudaCompile] = project.Settings{{Name: "AdditionalOptions", Value: "--extended-lambda --expt-relaxed-constexpr %(AdditionalOptions)"}}
		empty.Configurations = append(empty.Configurations, c)
	}
	return empty, nil
}
