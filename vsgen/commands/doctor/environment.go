package doctor

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"vscuda/vsgen/base/bom"
	"vscuda/vsgen/base/finding"
	"vscuda/vsgen/model/cuda"
	"vscuda/vsgen/toolchain"
)

const (
	codeBadTemp       finding.Code = "VSC4101"
	codeOddTemp       finding.Code = "VSC4102"
	codeStaleVariable finding.Code = "VSC4103"
	codeOtherNvcc     finding.Code = "VSC4104"
	codeX86Shell      finding.Code = "VSC4105"
	codePosixShell    finding.Code = "VSC4106"
	codeLongPath      finding.Code = "VSC4107"
	codeWatchdog      finding.Code = "VSC4108"
	codeHiddenFlags   finding.Code = "VSC4109"
)

func (m *machine) checkEnvironment() []finding.Finding {
	findings := slices.Concat(m.checkTemp(), m.checkToolkitVariables(), m.checkWatchdog())
	if m.Windows {
		findings = append(findings, m.checkShell()...)
	}
	for _, name := range []string{"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN"} {
		if m.getenv(name) != "" { // People paste this report, and a -D may hold a secret.
			findings = append(findings, finding.Notef(codeHiddenFlags, "%s is set, which nvcc applies to every build", name))
		}
	}
	return findings
}

func (m *machine) checkTemp() []finding.Finding {
	names := []string{"TMPDIR"}
	if m.Windows {
		names = []string{"TEMP", "TMP"}
		if m.getenv("TEMP")+m.getenv("TMP") == "" {
			return []finding.Finding{badTemp("neither TEMP nor TMP is set, and then nvcc ends without a message")}
		}
	}
	var findings []finding.Finding
	var seen []string
	for _, name := range names {
		dir := m.getenv(name)
		if dir == "" || slices.Contains(seen, dir) {
			continue
		}
		seen = append(seen, dir)
		switch {
		case strings.Contains(dir, ";"):
			findings = append(findings, badTemp("%s holds a list of folders, as only PATH may: %s", name, dir))
		case !isWritable(dir):
			findings = append(findings, badTemp("%s names %s, which is no folder that you can write to", name, dir))
		case m.Windows && (strings.Contains(dir, " ") || !bom.IsASCII(dir)):
			findings = append(findings, finding.Notef(codeOddTemp, "%s has a space or a letter outside ASCII (%s), which can break nvcc at a prompt", name, dir).
				Then(`If it does, point TEMP and TMP at a folder such as C:\Temp.`))
		}
	}
	return findings
}

func badTemp(format string, args ...any) finding.Finding {
	return finding.Errorf(codeBadTemp, format, args...).Then("Set TEMP and TMP, or on Linux TMPDIR, to one folder of your own, and restart Visual Studio or the shell.")
}

func isWritable(dir string) bool {
	file, err := os.CreateTemp(dir, "vscuda-")
	if err != nil {
		return false
	}
	file.Close()
	return os.Remove(file.Name()) == nil
}

// checkToolkitVariables finds what an uninstalled or moved toolkit left behind.
func (m *machine) checkToolkitVariables() []finding.Finding {
	var findings []finding.Finding
	check := func(name string, want cuda.Version) {
		dir := strings.Trim(m.getenv(name), `" `)
		toolkit, found := toolchain.ToolkitAt(dir)
		if dir == "" || found && (want.IsZero() || toolkit.Version == want) {
			return
		}
		what, next := "no toolkit", "Remove the variable "+name+"."
		if found {
			what = toolkit.String()
		}
		if right := m.ToolkitsOf(want); len(right) > 0 {
			next = "Set " + name + " to " + right[0].Root + "."
		}
		findings = append(findings, finding.Warningf(codeStaleVariable, "%s names %s, which holds %s", name, dir, what).Then("%s", next))
	}
	check("CUDA_PATH", cuda.Version{})
	check("CUDA_HOME", cuda.Version{})
	for _, release := range cuda.Releases {
		check(release.Version.PathVariable(), release.Version)
	}

	chosen, hasChosen := toolchain.ToolkitAt(strings.Trim(m.getenv("CUDA_PATH"), `" `))
	if onPath, found := m.toolkitOnPath(); hasChosen && found && onPath.Version != chosen.Version {
		findings = append(findings, finding.Warningf(codeOtherNvcc, "the nvcc on PATH is of %s, and CUDA_PATH names %s, so a prompt and a project use different toolkits", onPath, chosen).
			Then("Move %s before %s on PATH.", filepath.Dir(chosen.Nvcc), filepath.Dir(onPath.Nvcc)))
	}
	return findings
}

func (m *machine) toolkitOnPath() (toolchain.Toolkit, bool) {
	for _, dir := range filepath.SplitList(m.getenv("PATH")) {
		if dir = filepath.Clean(dir); filepath.IsAbs(dir) && strings.EqualFold(filepath.Base(dir), "bin") {
			if toolkit, ok := toolchain.ToolkitAt(filepath.Dir(dir)); ok {
				return toolkit, true
			}
		}
	}
	return toolchain.Toolkit{}, false
}

// vcvars adds about 2,000 characters to PATH, and cmd.exe's lines end at 8,191.
const longestSafePath = 6000

// checkShell finds what breaks an nvcc that is typed by hand. Builds through MSBuild set their own environment.
func (m *machine) checkShell() []finding.Finding {
	const prompt = `Use the "x64 Native Tools Command Prompt" to run nvcc by hand; vscuda build works from any shell.`
	var findings []finding.Finding
	if target := m.getenv("VSCMD_ARG_TGT_ARCH"); strings.EqualFold(target, "x86") || target == "" && m.firstCompilerIsX86() {
		findings = append(findings, finding.Warningf(codeX86Shell, "this shell has the 32-bit cl.exe, with which nvcc crashes").Then(prompt))
	}
	if m.getenv("MSYSTEM") != "" || m.onPath("cygwin1.dll") != "" {
		findings = append(findings, finding.Notef(codePosixShell, "this is a Cygwin, MSYS or Git Bash environment, whose gcc nvcc cannot use").
			Then("To build a Makefile's CUDA code with MSVC, run `vscuda import Makefile`."))
	}
	if length := len(m.getenv("PATH")); length > longestSafePath {
		findings = append(findings, finding.Warningf(codeLongPath, "PATH has %d characters, and Visual Studio's vcvars script fails once it has grown to 8,191", length).
			Then("Remove repeated and unused folders from PATH."))
	}
	return findings
}

func (m *machine) firstCompilerIsX86() bool {
	return strings.EqualFold(filepath.Base(m.onPath("cl.exe")), "x86")
}

// onPath is the first folder of PATH that holds a file, or "".
func (m *machine) onPath(name string) string {
	for _, dir := range filepath.SplitList(m.getenv("PATH")) {
		if _, err := os.Stat(filepath.Join(dir, name)); err == nil && dir != "" {
			return dir
		}
	}
	return ""
}

// checkWatchdog ignores the display on Windows, which also watches a laptop's second GPU.
func (m *machine) checkWatchdog() []finding.Finding {
	switch {
	case len(m.Driver.GPUs) == 0, m.watchdog.off:
	case m.Windows:
		return []finding.Finding{finding.Notef(codeWatchdog, "Windows may reset a GPU that one kernel keeps busy for %d seconds, unless it is in TCC mode", m.watchdog.seconds)}
	case m.Driver.GPUs[0].Display:
		return []finding.Finding{finding.Notef(codeWatchdog, "%s drives a screen, so a watchdog may stop a kernel after a few seconds", m.Driver.GPUs[0].Name)}
	}
	return nil
}
