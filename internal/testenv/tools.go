package testenv

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"vscuda/vsgen/model/project"
)

// Missing skips a test that lacks a tool. Under scripts/test, which installs them
// all, it fails the test instead.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("VSCUDA_TEST_STRICT") != "" {
		t.Fatalf("missing: %s", what)
	}
	t.Skipf("needs %s; scripts/test installs it", what)
}

// Tool finds a program on PATH.
func Tool(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, name+" on PATH")
	}
	return path
}

// Setting reads an environment variable that points at a tool.
func Setting(t testing.TB, name string) string {
	t.Helper()
	value := os.Getenv(name)
	if value == "" {
		Missing(t, "the folder that "+name+" names")
	}
	return value
}

// Toolkit is the root of the toolkit that most tests use.
func Toolkit(t testing.TB) string {
	t.Helper()
	return Setting(t, "CUDA_PATH")
}

// OldToolkit is the root of a toolkit of an older major version.
func OldToolkit(t testing.TB) string {
	t.Helper()
	return Setting(t, "VSCUDA_TEST_OLD_CUDA")
}

// MSBuild is the command that starts the real MSBuild, leaving no node behind.
func MSBuild(t testing.TB) []string {
	t.Helper()
	flags := []string{"-nologo", "-nodeReuse:false"}
	if path, err := exec.LookPath("msbuild"); err == nil {
		return slices.Concat([]string{path}, flags)
	}
	return slices.Concat([]string{Tool(t, "dotnet"), "msbuild"}, flags)
}

// TargetsSwitch makes MSBuild take the C++ targets in a folder.
func TargetsSwitch(folder string) string {
	// MSBuild's command line also splits at commas and strips quotes.
	return "-p:VCTargetsPath=" + strings.NewReplacer(",", "%2C", `"`, "%22").Replace(project.Text(folder))
}

// RequireGPU skips the test on a machine without an NVIDIA GPU, also under scripts/test.
func RequireGPU(t testing.TB) {
	t.Helper()
	if exec.Command("nvidia-smi", "-L").Run() != nil {
		t.Skip("needs an NVIDIA GPU")
	}
}

// Shared is a path in the folder of public test files, which is not part of the project.
// A test skips without the folder.
func Shared(t testing.TB, path string) string {
	t.Helper()
	dir := os.Getenv("VSCUDA_TEST_SHARED")
	if dir == "" {
		t.Skip("needs the public test files; set VSCUDA_TEST_SHARED")
	}
	return filepath.Join(dir, path)
}

// Run runs a command in dir, with further NAME=value variables, a time limit and a
// closed standard input. It returns both output streams together.
func Run(t testing.TB, dir string, env []string, command ...string) (string, error) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 8*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), env...)
	cmd.WaitDelay = 5 * time.Second
	output, err := cmd.CombinedOutput()
	if errors.Is(err, exec.ErrWaitDelay) { // The command succeeded; a service that it started holds its output.
		err = nil
	}
	return string(output), err
}

// MustRun is Run for a command that must succeed.
func MustRun(t testing.TB, dir string, env []string, command ...string) string {
	t.Helper()
	output, err := Run(t, dir, env, command...)
	require.NoError(t, err, "%v\n%s", command, output)
	return output
}
