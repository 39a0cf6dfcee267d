// Package linuxtargets installs the C++ targets with which the .NET SDK's MSBuild builds a
// Visual C++ project on Linux.
//
// The targets leave the calls of gcc to the program that installed them, which they
// start through a link in their folder. Importing this package is all that takes.
package linuxtargets

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"vscuda/templates"
	"vscuda/vsgen/base/finding"
	"vscuda/vsgen/build/linuxtargets/driver"
	"vscuda/vsgen/cuda/rules"
	"vscuda/vsgen/model/cuda"
)

const codeNotInstalled finding.Code = "VSC2500"

const (
	driverName     = "vscuda-gcc"
	translatorName = "vscuda-host-options"
	customizations = "BuildCustomizations/"
	// futureMajors is how many major versions beyond the known ones a project may import.
	futureMajors = 5
)

func init() {
	if len(os.Args) == 2 && filepath.Base(os.Args[0]) == driverName {
		os.Exit(driver.Run(os.Args[1], os.Stdout))
	}
	if len(os.Args) > 0 && filepath.Base(os.Args[0]) == translatorName {
		for _, option := range driver.HostOptions(os.Args[1:]) {
			fmt.Println(option)
		}
		os.Exit(0)
	}
}

// Install writes the targets to a folder under cacheDir, unless they are there, and
// returns it with a final slash. The folder is named after its content and appears
// whole, so any number of builds and versions of vscuda can share the cache.
func Install(cacheDir string) (vcTargetsPath string, err error) {
	dir, err := install(cacheDir)
	if err != nil {
		return "", finding.Errorf(codeNotInstalled, "the C++ targets cannot be written to the cache: %v", err).
			Then("Set VSCUDA_CACHE to a folder that you can write to.")
	}
	return dir + string(filepath.Separator), nil
}

func install(cacheDir string) (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	files := targetFiles()
	hash := sha256.New()
	fmt.Fprintln(hash, self)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		fmt.Fprintf(hash, "%s %d\n%s", name, len(files[name]), files[name])
	}
	dir, err := filepath.Abs(filepath.Join(cacheDir, "portable", fmt.Sprintf("%.8x", hash.Sum(nil))))
	if err != nil || installed(dir) {
		return dir, err
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o777); err != nil {
		return "", err
	}
	draft, err := os.MkdirTemp(filepath.Dir(dir), "draft-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(draft)
	if err := fill(draft, files, self); err != nil {
		return "", err
	}
	// Losing the race to another build is as good as winning it.
	if err := os.Rename(draft, dir); err != nil && !installed(dir) {
		return "", err
	}
	return dir, nil
}

func installed(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, driverName))
	return err == nil
}

func fill(dir string, files map[string][]byte, self string) error {
	for name, content := range files {
		file := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(file, content, 0o666); err != nil {
			return err
		}
	}
	return cmp.Or(os.Symlink(self, filepath.Join(dir, translatorName)), os.Symlink(self, filepath.Join(dir, driverName)))
}

// targetFiles is the folder's content, by slash-separated path.
func targetFiles() map[string][]byte {
	files := map[string][]byte{}
	names, _ := fs.Glob(templates.FS, "portable/*.*") // The pattern is valid and the files are embedded.
	for _, name := range names {
		files[path.Base(name)], _ = templates.FS.ReadFile(name)
	}
	for name, content := range rules.Files() {
		files[customizations+rules.Folder+"/"+name] = content
	}
	for _, version := range importableVersions() {
		files[fmt.Sprintf("%sCUDA %s.props", customizations, version)] = importing(rules.Folder + "/" + rules.Props)
		files[fmt.Sprintf("%sCUDA %s.targets", customizations, version)] = importing(rules.Folder + "/" + rules.Targets)
	}
	for spelling, name := range otherSpellings {
		files[spelling] = importing(name)
	}
	for _, name := range windowsOnly {
		files[name] = []byte("<Project />\n")
	}
	return files
}

// otherSpellings are the ones that projects use because Windows ignores letter case.
var otherSpellings = map[string]string{
	"Microsoft.Cpp.default.props": "Microsoft.Cpp.Default.props",
	"Microsoft.cpp.default.props": "Microsoft.Cpp.Default.props",
	"Microsoft.CPP.Default.props": "Microsoft.Cpp.Default.props",
	"Microsoft.cpp.props":         "Microsoft.Cpp.props",
	"Microsoft.CPP.props":         "Microsoft.Cpp.props",
	"Microsoft.Cpp.Targets":       "Microsoft.Cpp.targets",
	"Microsoft.cpp.targets":       "Microsoft.Cpp.targets",
	"Microsoft.CPP.targets":       "Microsoft.Cpp.targets",
}

// windowsOnly are files of Visual C++ that projects import and that have nothing to do here.
var windowsOnly = []string{
	"Microsoft.CPP.UpgradeFromVC60.props", "Microsoft.CPP.UpgradeFromVC70.props", "Microsoft.CPP.UpgradeFromVC71.props",
	customizations + "masm.props", customizations + "masm.targets",
}

func importableVersions() []cuda.Version {
	var versions []cuda.Version
	for _, release := range cuda.Releases {
		versions = append(versions, release.Version)
	}
	newest := versions[len(versions)-1].Major
	for major := newest; major <= newest+futureMajors; major++ {
		for minor := range 10 {
			versions = append(versions, cuda.Version{Major: major, Minor: minor})
		}
	}
	return versions
}

func importing(file string) []byte {
	return fmt.Appendf(nil, "<Project>\n  <Import Project=%q />\n</Project>\n", file)
}
