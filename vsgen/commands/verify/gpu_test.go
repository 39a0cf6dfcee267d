package verify

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vscuda/internal/stage"
	"vscuda/internal/testenv"
	"vscuda/vsgen/build"
	"vscuda/vsgen/toolchain"
)

// compiled builds one of the test programs with the toolkit in a folder.
func compiled(t *testing.T, root, source string, options ...string) build.Output {
	toolkit, found := toolchain.ToolkitAt(root)
	require.True(t, found)
	program := build.Output{Kind: "Application", Directory: t.TempDir(), Toolkit: toolkit}
	program.Path, program.Project.Configuration.Platform = filepath.Join(program.Directory, stage.Executable("app")), "x64"
	for _, dir := range toolkit.DLLDirs() {
		options = append(options, "-L"+dir, "-L"+filepath.Join(dir, "stubs"), "-Xlinker", "-rpath="+dir)
	}
	testenv.MustRun(t, "../../../testdata/verify/programs", nil, append([]string{toolkit.Nvcc, "-o", program.Path, source}, options...)...)
	return program
}

func judged(t *testing.T, program build.Output, options Options) Result {
	result := newResult("app.vcxproj")
	newVerifier(t.Context(), program.Directory, options, 1).judgeProgram(t.Context(), &result, program)
	return result
}

// said is all that a result tells.
func said(result Result) string {
	return fmt.Sprintln(result.Summary(), result.Activity, result.Findings, strings.Join(result.Checked, "\n"), strings.Join(result.NotChecked, "\n"),
		fmt.Sprintf("%#v", result.Activity))
}

func TestGPUWatcherJudgesWhatHappened(t *testing.T) {
	testenv.RequireGPU(t)
	t.Setenv("VSCUDA_CACHE", t.TempDir())
	program := compiled(t, testenv.Toolkit(t), "cases.cu", "-arch=native", "-lcuda")
	if program.Toolkit.CUPTI() == "" {
		testenv.Missing(t, "a toolkit with CUPTI")
	}
	unwatched := Options{NoWatch: true}
	for _, c := range []struct {
		argument      string
		options       Options
		verdict, says string
	}{
		{"good", Options{}, "passed", "2 kernels, 120 launches, on NVIDIA"},
		{"fault", Options{}, "failed (failed kernel)", "did not wait for"},
		{"fault-reset", Options{}, "failed (failed kernel)", "CUDA_ERROR_ILLEGAL_ADDRESS"},
		{"nothing", Options{}, "failed (no kernel ran)", "holds the kernel add(int*) and 3 more"},
		{"allocate", Options{}, "failed (no kernel ran)", "VSC3109"},
		{"allocate", Options{AllowNoLaunch: true}, "passed", "no kernel ran"},
		{"copy", Options{}, "failed (failed copy)", "cudaMemcpy returned cudaErrorInvalidValue"},
		{"copy", Options{AllowErrors: Allowed{"cudaMemcpy"}}, "passed", ""},
		{"copy", Options{AllowErrors: Allowed{"cudaErrorInvalidValue"}}, "passed", ""},
		{"first-copy", Options{}, "failed (failed copy)", "cudaMemcpy"},
		{"impossible", Options{}, "failed (failed kernel)", "store(int*)"},
		{"first-launch", Options{}, "failed (failed kernel)", ""},
		{"handled", Options{}, "passed", "cudaErrorMemoryAllocation"},
		{"graph", Options{}, "passed", `Name:"store(int*)", Launches:5`},
		{"capture-only", Options{}, "failed (no kernel ran)", ""},
		{"driver", Options{}, "passed", "1 kernel, 1 launch"},
		{"child-good", Options{}, "passed", "120 launches"},
		{"child-fault", Options{}, "failed (failed kernel)", "did not wait for"},
		{"concurrent", Options{}, "passed", "2 kernels"},
		{"endless", Options{Timeout: 8 * time.Second}, "passed", "still running"},
		{"good", unwatched, "passed", "kernels not observed"},
		{"copy", unwatched, "failed (failed copy)", "cuMemcpy"},
		{"impossible", unwatched, "failed (failed kernel)", ""},
		{"handled", unwatched, "passed", ""},
	} {
		program.Arguments = []string{c.argument}
		result := judged(t, program, c.options)
		t.Log(c.argument, result.Verdict(), result.RunSeconds, result.Summary(), result.Findings)
		assert.Equal(t, c.verdict, result.Verdict(), c.argument)
		assert.Contains(t, said(result), c.says, c.argument)
	}

	query := judged(t, compiled(t, testenv.Toolkit(t), "query.cu", "-arch=native"), Options{})
	assert.Equal(t, "passed; no kernel ran", query.Verdict()+"; "+query.Summary(), said(query))
	blas := judged(t, compiled(t, testenv.Toolkit(t), "blas.cpp", "-lcublas"), Options{})
	assert.Regexp(t, `(?s)^passed; 1 kernel, 1 launch.*scal`, blas.Verdict()+"; "+said(blas)+fmt.Sprint(blas.Activity.Kernels))
	ownUnused := judged(t, compiled(t, testenv.Toolkit(t), "blas.cpp", "unused.cu", "-arch=native", "-lcublas"), Options{})
	assert.Equal(t, "failed (no kernel ran)", ownUnused.Verdict(), said(ownUnused))
}
