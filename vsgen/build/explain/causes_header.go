package explain

import (
	"strings"

	"vscuda/vsgen/base/fspath"
	"vscuda/vsgen/cuda/portability"
	"vscuda/vsgen/model/cuda"
)

var header = of(missingHeader)

// Causes of a missing header, by who should supply it: the project, an older toolkit, the
// system, a package or the toolkit.
var headerCauses = []row{
	{code: "VSC5317", text: "NAME is not found; the file exists as FILE, and letter case counts on this system", kinds: header, when: existsInOtherCase,
		next: "Write `FILE` in the #include."},
	{code: "VSC5317", text: "NAME is in the folder FOLDER, which is not among the include folders", kinds: header, when: all(not(isSourceFile), existsElsewhere)},
	{code: "VSC5303", text: "NAME belongs to NVIDIA's samples, not to the toolkit", kinds: header, when: named(`(?:^|[\\/])(?:helper_\w+|nvrtc_helper)\.h$`)},
	{code: "VSC5304", text: "the project uses the old SDK's NAME, which went away with CUDA 5", kinds: header, when: isCutil},
	{code: "VSC5310", text: "CUDA SINCE removed the header NAME", next: replaceStep, kinds: header, when: isRemovedFile},
	{code: "VSC5117", text: "cl.exe cannot find its own header NAME", kinds: header,
		when: all(not(onLinux), named(`^(?:(?:corecrt|crtdefs|vcruntime|stddef|stdio|stdlib|limits|assert|math|string|float|ctype|io|basetsd)\.h|c(?:stddef|stdlib|stdio|math|stdint)|iostream|vector|string|new|type_traits)$`))},
	{code: "VSC5307", text: "NAME is a POSIX header, which Windows does not have", next: "FIX", kinds: header, when: isPosixHeader},
	{code: "VSC5312", text: "NAME is a header of Windows, which this system does not have", kinds: header,
		when: all(not(fromMSVC), named(`(?i)^(?:windows|windowsx|winsock2?|ws2tcpip|tchar|conio|direct|io|process|intrin|crtdbg|sdkddkver|initguid|strsafe|objbase|shellapi|shlobj|shlwapi|mmsystem|commctrl|psapi|atl\w+|afx\w+|d3d\w+|dxgi\w*|DirectXMath|cuda_d3d\w+)\.h$`))},
	{code: "VSC5308", text: "NAME belongs to PACKAGE, which is installed apart from the toolkit", kinds: header, when: all(isPackageFile, isNvidiaPackage)},
	{code: "VSC5309", text: "NAME belongs to PACKAGE, whose headers the compiler does not find", next: packageStep, kinds: header, when: isPackageFile},
	{code: "VSC5318", text: "NAME came with CUDA SINCE, and this build uses CUDA VERSION", kinds: header, when: all(isLaterHeader, hasOlderToolkit)},
	{code: "VSC5318", text: "NAME came with CUDA SINCE, so the toolkit is older, incomplete or not among the include folders", kinds: header, when: all(isLaterHeader, not(hasToolkit(1)), not(isCCCLHeader))},
	{code: "VSC5306", text: "CUDA 13 moved NAME to include\\cccl, which only nvcc searches by itself", kinds: header, when: all(isCCCLHeader, hasToolkit(13), not(fromNvcc)),
		next: "Add the toolkit's `include\\cccl` folder to the C++ compiler's include folders. `vscuda add-cuda PROJECT` does that."},
	{code: "VSC5021", text: "the toolkit lacks NAME: its COMPONENT component is not installed", kinds: header, when: all(isToolkitHeader, seesTheToolkit),
		next: "Run the CUDA installer again with the COMPONENT component, or install the matching package, such as conda's PACKAGE."},
	{code: "VSC5306", text: "the compiler cannot find the toolkit's header NAME", kinds: header, when: isToolkitHeader},
	{code: "VSC5317", text: "NAME is not found; the file exists as FILE", kinds: header, when: all(not(isSourceFile), existsUnderSimilarName), next: "Write `FILE` in the #include."},
	{code: "VSC5309", text: "the source file NAME is listed but missing", kinds: header, when: isSourceFile,
		next: "Restore the file, or take it out of the build. `vscuda doctor PROJECT` lists the project's missing files."},
	{code: "VSC5309", text: "the header NAME is not found", kinds: header},
}

const packageStep = "Install PACKAGE and give the build its include and library folders. `vscuda add PROJECT --package KEY` sets that up."

func isSourceFile(c *logContext) bool {
	return c.file == "" && fspath.HasExtension(c.name, ".cu", ".c", ".cc", ".cpp", ".cxx")
}

func fromMSVC(c *logContext) bool { return c.byMSVC() || c.facts.windows }

// fromNvcc holds when the log shows that nvcc was compiling.
func fromNvcc(c *logContext) bool {
	file, _ := c.userPlace()
	return fspath.HasExtension(file, ".cu") || inLog(`error VSC2031\b`)(c) && fspath.HasExtension(file, ".cuh") || failedCommand.matches(string(c.command)) && !fspath.HasExtension(file, ".c", ".cpp", ".cc", ".cxx")
}

// seesTheToolkit holds when the compiler does search the toolkit's folder.
func seesTheToolkit(c *logContext) bool {
	return c.file != "" && ownerOf(c.file) == byToolkit && !isCCCLHeader(c) || (fromNvcc(c) || c.hasCudaFiles()) && c.values["COMPONENT"] != "cudart"
}

func isPosixHeader(c *logContext) bool {
	trap, found := portability.ForHeader(c.name)
	return found && c.setTrap(trap)
}

func hasToolkit(major int) condition {
	return func(c *logContext) bool { return c.toolkit().Major >= major }
}

// libcu++'s headers have no extension.
var ccclHeader = oneOf(`^(?:thrust|cub)[\\/]`, `^(?:cuda|nv)[\\/][\w\\/]+$`)

func isCCCLHeader(c *logContext) bool { return ccclHeader.matches(c.name) }

// components says which part of NVIDIA's installer has a header, and which conda package.
// The libraries' follow from their names.
var components = []struct {
	headers          patterns
	component, conda string
}{
	{oneOf(`^crt[\\/]`), "crt", "cuda-crt"},
	{ccclHeader, "thrust", "cuda-cccl"},
	{oneOf(`^cuda_?[Pp]rofiler`), "cuda_profiler_api", "cuda-profiler-api"},
	{oneOf(`^nvtx3[\\/]`), "nvtx", "cuda-nvtx-dev"},
	{oneOf(`^cupti`), "cupti", "cuda-cupti-dev"},
	{oneOf(`^nvrtc\.h`), "nvrtc_dev", "cuda-nvrtc-dev"},
	{oneOf(`^nvml\.h`), "nvml_dev", "cuda-nvml-dev"},
	{oneOf(`^curand_`), "curand_dev", "libcurand-dev"},
	{oneOf(`^(?:cuda|cuComplex|mma|builtin_types|math_constants|host_defines|(?:vector|driver|device|texture)_(?:types|functions)|device_launch_parameters|cooperative_groups(?:/\w+)?)\.h$`,
		`^cuda_(?:runtime|fp\d|bf16|gl_|d3d|pipeline|occupancy)`), "cudart", "cuda-cudart-dev"},
}

func isToolkitHeader(c *logContext) bool {
	for _, part := range components {
		if part.headers.matches(c.name) {
			c.values["COMPONENT"], c.values["PACKAGE"] = part.component, part.conda
			return true
		}
	}
	library, found := cuda.LibraryForHeader(c.name)
	c.values["COMPONENT"], c.values["PACKAGE"] = library.Name+"_dev", "lib"+library.Name+"-dev"
	return found
}

// laterHeaders are the toolkit's headers that code uses without checking its version.
var laterHeaders = []struct {
	prefix string
	since  cuda.Version
}{
	{"cuda_fp16.h", cuda.Version{Major: 7, Minor: 5}}, {"cooperative_groups.h", cuda.Version{Major: 9}}, {"cublasLt.h", cuda.Version{Major: 10, Minor: 1}},
	{"cuda_bf16.h", cuda.Version{Major: 11}}, {"cub/", cuda.Version{Major: 11}}, {"cooperative_groups/", cuda.Version{Major: 11}},
	{"cuda_fp8.h", cuda.Version{Major: 11, Minor: 8}}, {"nvJitLink.h", cuda.Version{Major: 12}}, {"cuda_fp4.h", cuda.Version{Major: 12, Minor: 8}}, {"cuda_fp6.h", cuda.Version{Major: 12, Minor: 8}},
}

// isLaterHeader sets SINCE.
func isLaterHeader(c *logContext) bool {
	for _, later := range laterHeaders {
		if strings.HasPrefix(c.name, later.prefix) {
			c.values["SINCE"] = later.since.String()
			return true
		}
	}
	return false
}

func hasOlderToolkit(c *logContext) bool {
	since, err := cuda.ParseVersion(c.values["SINCE"])
	c.values["VERSION"] = c.toolkit().String()
	return err == nil && !c.toolkit().IsZero() && c.toolkit().Compare(since) < 0
}
