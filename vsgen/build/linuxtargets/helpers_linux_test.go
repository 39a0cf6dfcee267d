package linuxtargets_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"vscuda/internal/testenv"
	"vscuda/vsgen/build/linuxtargets"
)

// awkward holds what a shell, make, MSBuild or gcc's options would each take for syntax.
const awkward = "Jörg's R&D (x86) $(touch pwned) #1,a;b%41"

// workspace is a folder of projects that a test builds with the real MSBuild.
type workspace struct {
	*testing.T
	dir     string
	msbuild []string
}

func newWorkspace(t *testing.T, files map[string]string) workspace {
	t.Helper()
	testenv.Tool(t, "g++")
	root := filepath.Join(testenv.Tree(t, nil), awkward)
	targets, err := linuxtargets.Install(filepath.Join(root, "cache"))
	require.NoError(t, err)
	w := workspace{t, filepath.Join(root, "work"), append(testenv.MSBuild(t), testenv.TargetsSwitch(targets), "-tl:off", "-v:m")}
	w.write(files)
	return w
}

// project is a .vcxproj of a kind, with settings and items.
func project(kind, body string) string {
	return fmt.Sprintf(`<Project DefaultTargets="Build" xmlns="http://schemas.microsoft.com/developer/msbuild/2003">
  <ItemGroup><ProjectConfiguration Include="Debug|x64" /><ProjectConfiguration Include="Release|x64" /></ItemGroup>
  <Import Project="$(VCTargetsPath)\Microsoft.Cpp.Default.props" />
  <PropertyGroup><ConfigurationType>%s</ConfigurationType><UseDebugLibraries>true</UseDebugLibraries></PropertyGroup>
  <Import Project="$(VCTargetsPath)\Microsoft.Cpp.props" />
  %s
  <Import Project="$(VCTargetsPath)\Microsoft.Cpp.targets" />
</Project>`, kind, body)
}

func (w workspace) path(name string) string { return filepath.Join(w.dir, name) }

func (w workspace) write(files map[string]string) {
	w.Helper()
	testenv.WriteFiles(w, w.dir, files)
}

func (w workspace) read(name string) string {
	w.Helper()
	content, err := os.ReadFile(w.path(name))
	require.NoError(w, err)
	return string(content)
}

func (w workspace) build(args ...string) string {
	w.Helper()
	return testenv.MustRun(w, w.dir, nil, slices.Concat(w.msbuild, args)...)
}

func (w workspace) fail(args ...string) string {
	w.Helper()
	output, err := testenv.Run(w, w.dir, nil, slices.Concat(w.msbuild, args)...)
	require.Error(w, err, output)
	return output
}

// run starts a built program from another folder.
func (w workspace) run(program string) string {
	w.Helper()
	return strings.TrimSpace(testenv.MustRun(w, "/", nil, w.path(program)))
}

var compiledLine = regexp.MustCompile(`(?m)^ +(\w+\.(?:c|cpp))$`)

// compiled lists the files that a build's output names as compiled, sorted.
func compiled(output string) []string {
	var names []string
	for _, m := range compiledLine.FindAllStringSubmatch(output, -1) {
		names = append(names, m[1])
	}
	slices.Sort(names)
	return names
}
