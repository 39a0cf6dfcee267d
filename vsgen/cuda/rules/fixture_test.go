package rules_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"vscuda/internal/stage"
	"vscuda/internal/testenv"
	"vscuda/vsgen/build/linuxtargets"
	"vscuda/vsgen/cuda/rules"
)

// vcxproj is a project in a folder beside the rules. Its fields are XML.
type vcxproj struct {
	Type       string // Application if empty
	Properties string // before Cuda.props
	Cl         string // ClCompile's settings
	Cuda       string // CudaCompile's settings, after one architecture that every toolkit has
	CudaLink   string
	Link       string
	Items      string
	Tail       string // after Cuda.targets
	NoRules    bool
}

func (p vcxproj) String() string {
	props, targets := `<Import Project="..\CudaRules\Cuda.props" />`, `<Import Project="..\CudaRules\Cuda.targets" />`
	if p.NoRules {
		props, targets = "", ""
	}
	var configurations string
	for _, name := range []string{"Debug|x64", "Release|x64", "Checked|x64", "Debug|Win32"} {
		configuration, platform, _ := strings.Cut(name, "|")
		configurations += fmt.Sprintf(`<ProjectConfiguration Include="%s" Configuration="%s" Platform="%s" />`, name, configuration, platform)
	}
	return `<Project DefaultTargets="Build" xmlns="http://schemas.microsoft.com/developer/msbuild/2003">
  <ItemGroup>` + configurations + `</ItemGroup>
  <PropertyGroup><Platform Condition="'$(Platform)' == ''">x64</Platform></PropertyGroup>
  <Import Project="$(VCTargetsPath)\Microsoft.Cpp.Default.props" />
  <PropertyGroup>
    <ConfigurationType>` + cmp.Or(p.Type, "Application") + `</ConfigurationType>
    <PlatformToolset>$(DefaultPlatformToolset)</PlatformToolset>
    <UseDebugLibraries Condition="'$(Configuration)' != 'Release'">true</UseDebugLibraries>
    <IntDir>obj\</IntDir>
    <OutDir>$(MSBuildProjectDirectory)\..\bin\</OutDir>` + p.Properties + `
  </PropertyGroup>
  <Import Project="$(VCTargetsPath)\Microsoft.Cpp.props" />` + props + `
  <ItemDefinitionGroup><CudaCompile><CodeGeneration>compute_75,sm_75</CodeGeneration></CudaCompile></ItemDefinitionGroup>
  <Import Project="sheet.props" Condition="Exists('sheet.props')" />
  <ItemDefinitionGroup>
    <ClCompile>` + p.Cl + `</ClCompile><CudaCompile>` + p.Cuda + `</CudaCompile>
    <CudaLink>` + p.CudaLink + `</CudaLink><Link>` + p.Link + `</Link>
  </ItemDefinitionGroup>
  <ItemGroup>` + p.Items + `</ItemGroup>
  <Import Project="$(VCTargetsPath)\Microsoft.Cpp.targets" />` + targets + p.Tail + `
</Project>`
}

// set is the XML of settings, given as name, value, name, value.
func set(pairs ...string) string {
	var xml strings.Builder
	escape := strings.NewReplacer("&", "&amp;", "<", "&lt;")
	for pair := range slices.Chunk(pairs, 2) {
		fmt.Fprintf(&xml, "<%s>%s</%[1]s>", pair[0], escape.Replace(pair[1]))
	}
	return xml.String()
}

func item(kind, path string, settings []string) string {
	escape := strings.NewReplacer("&", "&amp;", "%", "%25", ";", "%3B", "$", "%24", "@", "%40", `"`, "&quot;")
	return fmt.Sprintf(`<%s Include="%s">%s</%[1]s>`, kind, escape.Replace(path), set(settings...))
}

func cu(path string, settings ...string) string  { return item("CudaCompile", path, settings) }
func cpp(path string, settings ...string) string { return item("ClCompile", path, settings) }
func reference(name string, settings ...string) string {
	return item("ProjectReference", `..\`+name+`\`+name+".vcxproj", settings)
}

const emptyMain = "int main() {}\n"

// program is what app.vcxproj makes.
var program = stage.Executable("../bin/app")

// solution is a folder with the rules and projects, of which app/app.vcxproj is built.
type solution struct {
	t      *testing.T
	root   string
	app    string // the folder of that project
	env    []string
	dotnet string               // another one than that on PATH
	seen   map[string]time.Time // the objects after the last build
}

func newSolution(t *testing.T, app vcxproj, files map[string]string) *solution {
	t.Helper()
	return newSolutionIn(t, testenv.Tree(t, nil), app, files)
}

// newSolutionIn writes the solution. Paths are relative to the folder app.
func newSolutionIn(t *testing.T, root string, app vcxproj, files map[string]string) *solution {
	t.Helper()
	s := &solution{t: t, root: root, app: filepath.Join(root, "app")}
	for name, content := range rules.Files() {
		s.write("../"+rules.Folder+"/"+name, string(content))
	}
	s.write("app.vcxproj", app.String())
	testenv.WriteFiles(t, s.app, files)
	return s
}

func (s *solution) path(name string) string { return filepath.Join(s.app, name) }

func (s *solution) write(name, content string) {
	s.t.Helper()
	testenv.WriteFiles(s.t, s.app, map[string]string{name: content})
}

func (s *solution) read(name string) string {
	s.t.Helper()
	content, err := os.ReadFile(s.path(name))
	require.NoError(s.t, err)
	return string(content)
}

var taskCompiled sync.Once

// compileTaskOnce fills the user's cache, or each of the tests that start together would.
func compileTaskOnce(t *testing.T) {
	t.Helper()
	msbuild := testenv.MSBuild(t)
	taskCompiled.Do(func() {
		s := newSolution(t, vcxproj{}, nil)
		testenv.MustRun(t, s.root, nil, append(msbuild, filepath.Join(rules.Folder, rules.Targets), "-t:_CudaLoadTask")...)
	})
}

// command starts the real MSBuild with the real toolkit.
func (s *solution) command(args ...string) []string {
	s.t.Helper()
	testenv.Toolkit(s.t)
	compileTaskOnce(s.t)
	command := append(testenv.MSBuild(s.t), "-verbosity:minimal")
	command[0] = cmp.Or(s.dotnet, command[0])
	if runtime.GOOS != "windows" {
		vc, err := linuxtargets.Install(filepath.Join(filepath.Dir(s.root), "cache"))
		require.NoError(s.t, err)
		command = append(command, testenv.TargetsSwitch(vc))
	}
	return append(command, args...)
}

func (s *solution) try(args ...string) (string, error) {
	s.t.Helper()
	return testenv.Run(s.t, s.app, s.env, s.command(args...)...)
}

func (s *solution) build(args ...string) string {
	s.t.Helper()
	output, err := s.try(args...)
	require.NoError(s.t, err, output)
	return output
}

func (s *solution) fail(args ...string) string {
	s.t.Helper()
	output, err := s.try(args...)
	require.Error(s.t, err, output)
	return output
}

// changed lists the CUDA objects that were written since it was last asked, without ".obj".
func (s *solution) changed() []string {
	s.t.Helper()
	var names []string
	now := map[string]time.Time{}
	require.NoError(s.t, filepath.WalkDir(s.root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".cu.obj") && !strings.HasSuffix(path, ".device-link.obj") {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		if now[path] = info.ModTime(); !now[path].Equal(s.seen[path]) {
			names = append(names, strings.TrimSuffix(entry.Name(), ".obj"))
		}
		return nil
	}))
	s.seen = now
	slices.Sort(names)
	return names
}

// compiles builds, and requires that exactly these objects are written.
func (s *solution) compiles(why string, want []string, args ...string) {
	s.t.Helper()
	output := s.build(args...)
	require.Equal(s.t, want, s.changed(), "%s\n%s", why, output)
}

// run runs the program. The tests' programs need no GPU.
func (s *solution) run() string {
	s.t.Helper()
	return strings.TrimSpace(testenv.MustRun(s.t, s.app, nil, s.path(program)))
}

// deviceCode is what cuobjdump lists in a binary: a line for each machine code and each PTX.
func (s *solution) deviceCode(file string) string {
	s.t.Helper()
	return testenv.MustRun(s.t, s.app, nil, filepath.Join(testenv.Toolkit(s.t), "bin", "cuobjdump"), "-lelf", "-lptx", file)
}

// commands is the result of GetCudaCompileCommands, by the files' names without extension.
func (s *solution) commands(args ...string) map[string]map[string]string {
	s.t.Helper()
	const target = "GetCudaCompileCommands"
	var result struct {
		TargetResults map[string]struct{ Items []map[string]string }
	}
	output := s.build(append(args, "-getTargetResult:"+target)...)
	require.NoError(s.t, json.NewDecoder(strings.NewReader(output[max(strings.Index(output, "{"), 0):])).Decode(&result), output)
	commands := map[string]map[string]string{}
	for _, metadata := range result.TargetResults[target].Items {
		commands[metadata["Filename"]] = metadata
	}
	return commands
}

func list(names ...string) []string { return names }
