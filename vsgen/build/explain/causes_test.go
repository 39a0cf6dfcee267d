package explain

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vscuda/vsgen/base/finding"
)

// failed is MSBuild's message for an nvcc command, with NVIDIA's rules and nvcc of one version.
func failed(version, arguments string) string {
	return `C:\VS\CUDA ` + version + `.targets(799,9): error MSB3721: The command ""C:\CUDA\v` + version + `\bin\nvcc.exe" ` +
		arguments + ` -o k.obj "C:\app\k.cu"" exited with code 1. [C:\My App\app.vcxproj]`
}

func ccbin(version, target string) string {
	return `-ccbin "C:\VS\VC\Tools\MSVC\` + version + `\bin\HostX86\` + target + `"`
}

const (
	stray = "nvcc fatal   : A single input file is required for a non-link phase when an outputfile is specified\n"
	crash = "CUDACOMPILE : nvcc error : 'cudafe++' died with status 0xC0000005 (ACCESS_VIOLATION)\n"
)

func TestCausesAreToldApart(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		log  string
		want string // the codes, in order
		says string // in the first cause
	}{
		"in a sample's header":    {`/s/Common/helper_gl.h(39,14): error : GL/gl.h: No such file or directory [/s/a.vcxproj]`, "VSC5309", "GL/gl.h"},
		"in a library's header":   {`/usr/include/cudnn.h:7:10: fatal error: config.h: No such file or directory`, "VSC5309", "config.h"},
		"the header after it":     {`C:\s\helper_gl.h(9): fatal error C1083: Cannot open include file: 'helper_math.h': No such file or directory`, "VSC5303", "helper_math.h belongs"},
		"in a telling project":    {`LINK : fatal error LNK1181: cannot open input file 'glew.lib' [C:\cudnn\app.vcxproj]`, "VSC5422", "glew.lib"},
		"in a telling file":       {`C:\threadIdx\a.cpp(3): error C2065: 'n': undeclared identifier`, "VSC5390", "'n'"},
		"removed from cuFFT":      {`helper_cuda.h(141): error : identifier "CUFFT_INCOMPLETE_PARAMETER_LIST" is undefined`, "VSC5310", "removed CUFFT_INCOMPLETE_PARAMETER_LIST."},
		"removed from Thrust":     {`k.cuh(43): error : namespace "thrust" has no member class "unary_function"`, "VSC5310", "removed thrust::unary_function."},
		"removed from NPP":        {`a.cpp(9,2): error : 'nppiCopy_8u_C1R' was not declared in this scope; did you mean 'nppiCopy_8u_C1R_Ctx'?`, "VSC5310", "se nppiCopy_8u_C1R_Ctx"},
		"only a warning":          {"k.cu(3): warning #20054-D: dynamic initialization is not supported for a function-scope static __shared__ variable\nk.cu(9): error: expected a \";\"", "VSC5390", "expected"},
		"a shared texture":        {"b.o:(.bss+0x0): multiple definition of `tex[abi:reference]'", "VSC5417", "vscuda port"},
		"a texture passed around": {`C:\a\CudaCompat\cuda_texture_fetches.h(64): error : static assertion failed with "This reference is passed around, which needs an edit: run vscuda port."`, "VSC5305", "vscuda port"},
		"Thrust in a C++ file":    {`C:\CUDA\v12.4\include\thrust\system\detail\generic\for_each.h(43,3): error C2338: static_assert failed: 'unimplemented for this system'`, "VSC5302", ""},
		"a limit that is gone":    {`CUDA error at a.cu:9 code=215(cudaErrorUnsupportedLimit) "cudaDeviceSetLimit(cudaLimitDevRuntimeSyncDepth, 8)"`, "VSC5310", "elete it"},
		"an old runtime":          {`The code execution cannot proceed because cudart64_110.dll was not found.`, "VSC5505", "CUDA 11 "},
		"a whole file":            {"/a/k.cu : warning VSC2515: the file is saved as UTF-16. [/a/p.vcxproj]\n/a/k.cu(1): error : unrecognized token [/a/p.vcxproj]", "VSC2515", "/a/k.cu: error"},
		"nvcc's own attribute":    {"k.cu(1): error: expected a \";\"\n  __attribute__((global)) void k() { int a }\n                                           ^", "VSC5390", ""},
		"a launch in a kernel":    {"k.cu(1): error: kernel launch from __device__ or __global__ functions requires separate compilation mode", "VSC5405", ""},
		"no SDK is another case":  {`a.cpp(1): fatal error C1083: Cannot open include file: 'windows.h': No such file or directory`, "VSC5309", ""},
		"a file from its project": {`sub\k.cu(7): error : identifier "x" is undefined [C:\app\app.vcxproj]`, "VSC5390", `C:\app\sub\k.cu(7): error`},
		"a missing g++":           {"a.targets(5,5): error : nvcc fatal   : Failed to preprocess host compiler properties.\na.vcxproj : error VSC2506: g++ was not found.", "VSC2506", ""},
		"nested quotes":           {stray + failed("11.6", `-Xcompiler "/EHsc /Fd"C:\a b\x.pdb" /FS"`), "VSC5206", `/Fd"C:\a b\x.pdb"`},
		"slash switch":            {stray + failed("12.4", `/bigobj -Xcompiler "/EHsc /W3"`), "VSC5207", "`-Xcompiler /bigobj`"},
		"long dash":               {stray + failed("12.4", "\u2013O3"), "VSC5208", "\u2013O3"},
		"nothing odd":             {stray + failed("12.4", `-Xcompiler "/EHsc /W3" -Xcompiler /MD -Xcompiler "/FdC:\a b\x.pdb"`), "VSC5209", "does not show"},
		"the failed command":      {"nvcc.exe /EHsc other.cu\n" + stray + failed("12.4", "\u2013O3"), "VSC5208", ""},
		"crash with x86":          {crash + failed("12.4", ccbin("14.39.33519", "x86")), "VSC5110", ""},
		"crash with x64":          {crash + strings.Replace(failed("12.9", ccbin("14.44.35207", "x64")), "MSB3721", "MSB3722", 1), "VSC5111", ""},
		"dropped":                 {"nvcc fatal   : Unsupported gpu architecture 'compute_70'\n" + failed("13.0", ""), "VSC5201", "CUDA 12.9 was the last"},
		"too new":                 {"nvcc fatal   : Unsupported gpu architecture 'compute_70'\n" + failed("8.0", ""), "VSC5202", "CUDA 9.0 or later"},
		"newer than vscuda":       {"nvcc fatal   : Unsupported gpu architecture 'compute_200'", "VSC5202", ""},
		"invented":                {"nvcc fatal   : Value 'sm_85' is not defined for option 'gpu-architecture'", "VSC5203", "sm_85"},
		"command: dropped":        {failed("12.4", `-gencode=arch=compute_86,code=sm_86 -gencode=arch=compute_35,code=\"sm_35,compute_35\"`), "VSC5201", `upgrade "C:\My App\app.vcxproj"`},
		"command: too new":        {failed("9.0", "-arch=sm_75"), "VSC5202", "CUDA 10.0 or later"},
		"command: invented":       {failed("8.0", "-gencode=arch=compute_21,code=sm_21"), "VSC5203", ""},
		"command: new MSVC":       {failed("12.2", ccbin("14.40.33807", "x64")), "VSC5101", "1940"},
		"command: old toolkit":    {failed("11.8", "-allow-unsupported-compiler "+ccbin("14.44.35207", "x64")), "VSC5102", "12.4"},
		"command: 32 bits":        {failed("12.4", "--machine 32"), "VSC5113", ""},
		"command: slash switch":   {failed("12.4", "/utf-8"), "VSC5207", ""},
		"command: long dash":      {failed("12.4", "\u2013O3"), "VSC5208", ""},
		"command: quotes":         {failed("11.6", `-Xcompiler "/Fd"C:\a (1)\x.pdb""`), "VSC5206", ""},
		"command: no toolkit":     {`error MSB3721: The command ""\bin\nvcc.exe" -c k.cu" exited with code 3.`, "VSC5007", ""},
		"command: no nvcc":        {`error MSB3721: The command "nvcc.exe -c k.cu" exited with code 9009.`, "VSC5013", ""},
		"command: sound":          {failed("12.4", ccbin("14.44.35207", "x64")+" -arch=sm_86 --machine 64"), "VSC5910", ""},
		"message over command":    {"C:\\app\\k.cu(3): error : expected a \";\"\n" + failed("11.6", `-Xcompiler "/Fd"C:\a b\x.pdb""`), "VSC5390", `C:\app\k.cu(3): error`},
		"unknown over command":    {"nvcc fatal   : Something new\n" + failed("9.0", "-arch=sm_75"), "VSC5913", "Something new"},

		"user's cuda prefix":      {`a.obj : error LNK2019: unresolved external symbol cudaBlur referenced in function main`, "VSC5408", "cudaBlur"},
		"user's cublas prefix":    {`a.obj : error LNK2019: unresolved external symbol "void __cdecl cublasTest(int)" (?cublasTest@@YAXH@Z)`, "VSC5407", ""},
		"the referrer is no clue": {`a.obj : error LNK2019: unresolved external symbol blur referenced in function cudaMallocAll`, "VSC5408", "blur"},
		"32-bit runtime":          {`a.obj : error LNK2019: unresolved external symbol _cudaMalloc@8 referenced in function _main`, "VSC5401", ""},
		"imported driver call":    {`a.obj : error LNK2001: unresolved external symbol __imp_cuInit`, "VSC5402", "Add `cuda.lib`"},
		"two libraries":           {"undefined reference to `cufftPlan1d'\nundefined reference to `curandCreateGenerator'\nundefined reference to `cufftDestroy'", "VSC5402 VSC5402", "cufft"},
		"symbol on the next line": {"a.obj :\nerror LNK2019: unresolved external symbol\n\"__cudaRegisterLinkedBinary_1_k\"\n", "VSC5404", ""},
		"cutil's symbol":          {`a.obj : error LNK2019: unresolved external symbol __imp__cutCreateTimer@4 referenced in function _main`, "VSC5304", ""},
		"cutil's library":         {`LINK : fatal error LNK1104: cannot open file 'cutil32D.lib'`, "VSC5304", "cutil32D.lib"},
		"cuDNN's library":         {`LINK : fatal error LNK1181: cannot open input file 'cudnn.lib'`, "VSC5308", ""},
		"scoped device function":  {`ptxas fatal   : Unresolved extern function '_ZN4grid4stepEPf'`, "VSC5405", "grid::step"},
		"scoped pow":              {`ptxas fatal   : Unresolved extern function '_ZN4mine3powEdi'`, "VSC5405", "mine::pow"},
		"machine type alone":      {`cuda.lib : warning LNK4272: library machine type 'x86' conflicts with target machine type 'x64'`, "", ""},
		"Win32 that links":        {`app.vcxproj : warning VSC2003: the platform Win32 has no CUDA, so the CUDA files are left out.`, "", ""},
		"Win32 that does not": {"app.vcxproj : warning VSC2003: the platform Win32 has no CUDA, so the CUDA files are left out.\n" +
			"main.obj : error LNK2019: unresolved external symbol _add referenced in function _main", "VSC5423", "platform Win32"},
		"both mismatches": {"k.obj : error LNK2038: mismatch detected for '_ITERATOR_DEBUG_LEVEL': value '0'\n" +
			"k.obj : error LNK2038: mismatch detected for 'RuntimeLibrary': value 'MD_DynamicRelease'", "VSC5410", ""},
		"thrust in a .cpp":  {`main.cpp(1): fatal error C1083: Cannot open include file: 'thrust/sort.h': No such file or directory`, "VSC5306", "thrust/sort.h"},
		"user's own header": {`main.cpp(1): fatal error C1083: Cannot open include file: 'my_cuda.h': No such file or directory`, "VSC5309", ""},

		"not yet removed":         {"k.cu(3): error : identifier \"cudaThreadExit\" is undefined\n" + failed("11.8", ""), "VSC5315", ""},
		"removed, or no header":   {"a.cpp(3): error C3861: 'cudaThreadExit': identifier not found\na.cpp(4): error C3861: 'cudaFree': identifier not found", "VSC5314", "cuda_runtime.h"},
		"a variable of that name": {`gl.cpp(3): error C2065: 'texture': undeclared identifier`, "VSC5390", ""},
		"a field of that name":    {`a.cpp(3): error C2039: 'clockRate': is not a member of 'Cpu'`, "VSC5390", ""},
		"uint on Linux":           {`/a/k.cu(3): error: identifier "uint" is undefined`, "VSC5390", ""},
		"min and max":             {`C:\a\a.cpp(3): error C2589: '(': illegal token on right side of '::'`, "VSC5313", "NOMINMAX"},
		"small, from cl":          {`C:\a\a.cpp(3): error C2632: 'bool' followed by 'char' is illegal`, "VSC5313", "small"},
		"an array's size":         {"C:\\a\\k.cu(3): error : expression must have a constant value\n  float t[n];\n          ^", "VSC5313", "variable-length"},
		"no launch":               {"a.cpp(3): error C2059: syntax error: '<'\n  vector< <int> v;\n  ^", "VSC5390", ""},
		"Windows' API on Linux":   {"a.cpp(2): note VSC2516: Windows.h is vscuda's\na.cpp:7:3: error: 'CreateFileA' was not declared in this scope", "VSC5319", "CreateFileA"},
		"Windows' SDK on Linux":   {"a.cpp:3:10: fatal error: strsafe.h: No such file or directory", "VSC5312", "strsafe.h"},
		"a library's function":    {`k.cu(3): error: calling a __host__ function("std::sort<int *> ") from a __global__ function("k") is not allowed`, "VSC5311", "on the host"},
		"the user's template": {"/usr/local/cuda/include/thrust/functional.h(9): error: no operator \"<\" matches these operands\n" +
			"  detected during instantiation of \"void thrust::sort(T)\" at line 12 of /a/k.cu", "VSC5390", "/a/k.cu(12): error"},
		"versions explain a header": {"C:\\VS\\VC\\Tools\\MSVC\\14.44.35207\\include\\utility(9): error : expected a \"(\"\n" +
			failed("12.2", "-allow-unsupported-compiler"), "VSC5101 VSC5120", "1944"},
		"versions after an error":  {"k.cu(3): error : expected a \";\"\n" + failed("12.2", ccbin("14.40.33807", "x64")), "VSC5390 VSC5101", ""},
		"another toolkit's header": {"C:\\CUDA\\v11.8\\include\\cuda_fp16.h(9): error : expected a \";\"\n" + failed("12.4", ""), "VSC5016 VSC5391", "headers of CUDA 11.8"},
		"linked, and unresolved":   {"g++ -lcufft a.o -o app\na.o: undefined reference to `cufftPlan1d'", "VSC5425", "on the link line"},
		"a package's method":       {`a.obj : error LNK2019: unresolved external symbol "class cv::Mat __cdecl cv::imread(class std::basic_string<char> const &,int)"`, "VSC5426", "--package opencv"},
		"any runtime error":        {"failed: cudaErrorNotSupported", "VSC5519", "cudaErrorNotSupported"},
		"any driver error":         {"cuInit: CUDA_ERROR_STUB_LIBRARY", "VSC5519", ""},
		"any DLL":                  {"The program can't start because physics.dll is missing", "VSC5505", "physics.dll"},
		"French":                   {"a.h(3): fatal error C1083: Impossible d'ouvrir le fichier include : 'cudnn.h' : No such file or directory", "VSC5308", "cudnn.h"},
		"a decorated symbol":       {`a.obj : error LNK2001: unresolved external symbol ?step@grid@@YAHXZ`, "VSC5407", "grid::step"},
		"an operator":              {`a.obj : error LNK2019: unresolved external symbol "__declspec(dllimport) public: __cdecl gpu::Stream::operator struct S *(void)const "`, "VSC5436", "gpu::Stream::operator is"},
		"a template for long":      {`a.obj : error LNK2001: unresolved external symbol "public: long * __cdecl lib::Array::data<long>(void)const "`, "VSC5313", "int64_t"},
		"long and int64_t":         {"k.cu(3): error: no instance of function template \"least\" matches the argument list\n  argument types are: (int64_t, long)", "VSC5313", "int64_t"},
		"a keyword of gcc":         {"k.cu(2): error: expected a \";\"\n  unsigned __int128 sum = a;\n           ^", "VSC5313", "__int128"},
		"one target of several":    {"nvcc -dlink -gencode arch=compute_75,code=sm_75 -gencode arch=compute_90,code=sm_90 m.o\nnvlink error   : Undefined reference to '_Z1fv' in 'm.o' (target: sm_90)", "VSC5432", "sm_90"},
		"an unnamed host call":     {"k.cu(6): error: calling a host function from a __device__/__global__ function is not allowed", "VSC5311", ""},
		"a constexpr host call":    {`k.cu(6): error: calling a constexpr __host__ function("min") from a __device__ function("f") is not allowed. The experimental flag '--expt-relaxed-constexpr' can be used to allow this.`, "VSC5214", "--expt-relaxed-constexpr"},
		"a sibling's output":       {`LINK : fatal error LNK1104: cannot open file '..\lib\Debug\opencv_core310d.lib'`, "VSC5422", "another project"},
		"a library's own need":     {"ld: warning: libb.so.1, needed by /l/liba.so, not found (try using -rpath)\n/l/liba.so: undefined reference to `b'", "VSC5422", "libb.so.1, which the library liba.so needs"},
		"gcc crashes":              {"/tmp/tmpxft_1.stub.c:12:10: internal compiler error: Segmentation fault", "VSC5126", ""},
		"C# and a DLL":             {"Unable to load DLL 'kernels' or one of its dependencies", "VSC5505", "kernels"},
		"an asserted architecture": {`k.h(2): error : static assertion failed with "needs __CUDA_ARCH__ 750"`, "VSC5213", "old default"},
		"the editor's words":       {`identifier "threadIdx" is undefined`, "", ""},
		"an unquoted program":      {`'C:\Program' is not recognized as an internal or external command,`, "VSC5025", "no quotes"},
		"native":                   {"nvcc fatal : Value 'native' is not defined for option 'gpu-architecture'", "VSC5202", "11.6"},
		"too old or too new":       {"nvcc fatal : Unsupported gpu architecture 'compute_61'", "VSC5204", ""},
		"cuDNN's parameters":       {"k.cu(3): error: too few arguments in function call\n  cudnnSetPooling2dDescriptor(d);\n  ^", "VSC5315", "version of cuDNN"},
		"a project with Python":    {"/v/site-packages/a.h(1): warning : x\nk.cu:4: undefined reference to `cuInit' [/a/n.vcxproj]", "VSC5402", "add-cuda /a/n.vcxproj"},
		"a later nvcc's option":    {"nvcc fatal   : Unknown option '-generate-dependencies-with-compile'", "VSC5210", "newer ones"},
		"gcc's option":             {"nvcc fatal   : Unknown option 'Wall'", "VSC5210", "-Xcompiler"},
		"two runtimes":             {"a.lib(a.obj) : error LNK2005: cudaFree already defined in cudart.lib(cudart64_12.dll)", "VSC5417", "two copies"},
		"two device links":         {"link.stub: multiple definition of `__cudaRegisterLinkedBinary_38_k'", "VSC5417", "two device links"},
		"a device function twice":  {"nvlink error   : Multiple definition of '_ZN4grid4stepEPf' in 'a.o', first defined in 'b.o'", "VSC5417", "grid::step is defined twice"},
		"a template's member":      {`k.cu(3): error: identifier "lib::Vector< ::lib::Tag<int> > ::length" is undefined in device code`, "VSC5311", "uses lib::Vector::length,"},
		"a macro in CUB":           {"/usr/local/cuda/include/cub/a.cuh(8): error: expected an identifier\n  constexpr int (256 / 32) = 1;\n  ^", "VSC5391", "Rename your macro"},
		"no error":                 {"CUDA error: no error\nstatus CUBLAS_STATUS_SUCCESS", "", ""},

		"our own code":      {`C:\app\CudaRules\Cuda.targets(9,5): error VSC2001: no toolkit. Install one. [C:\app\app.vcxproj]`, "VSC2001", "Cuda.targets(9): error VSC2001: no toolkit. Install one. Run"},
		"our own fallout":   {"k.cu:4: undefined reference to `cuInit'\n/a/n.vcxproj : error VSC2504: n was not made.", "VSC5402", "add-cuda /a/n.vcxproj --lib"},
		"our fallout alone": {"/a/n.vcxproj : error VSC2031: nvcc did not compile k.cu.", "VSC2031", "/a/n.vcxproj: error"},
		"our own warning":   {`app.vcxproj : warning VSC1020: the file differs`, "", ""},
		"log order":         {"k.cu(1): error: expected a \";\"\nLINK : fatal error LNK1181: cannot open input file 'k.cu.obj'", "VSC5390 VSC5415", ""},
		"quoted source":     {"k.cu(7): warning #177-D: unused\n    case cudaErrorUnknown:\n  if (e == cudaErrorNoDevice) {\n", "", ""},
		"a clean build": {"Importing \"C:\\VS\\CUDA 12.4.props\"\nnvcc.exe -arch=sm_86 -c error.cu\nerror.cu\nk.cu(2): warning C4101: 'error': unreferenced\n" +
			"Build succeeded.\n    0 Error(s)\n", "", ""},
		"driver's DLL":   {"Could not load nvcuda.dll", "VSC5503", ""},
		"Debug runtime":  {"VCRUNTIME140_1D.dll was not found", "VSC5505", "VCRUNTIME140_1D.dll"},
		"shared library": {"./app: error while loading shared libraries: libcublas.so.12: cannot open shared object file", "VSC5505", "libcublas.so.12"},
		"unsigned":       {"exit code 3221225781", "VSC5506", ""},
		"hexadecimal":    {"exit code: 0xc0000135", "VSC5506", ""},
		"unknown error":  {"cudaMalloc failed: unknown error", "VSC5509", ""},
		"CMake's quoting": {"CMake Error at a.cmake:7 (message):\n  Compiling the CUDA compiler identification source file failed.\n\n" +
			"  C:\\Program Files\\Microsoft Visual\n  Studio\\2022\\Community\\MSBuild\\Microsoft\\VC\\v170\\BuildCustomizations\\CUDA\n" +
			"  11.7.targets(606,9): error : The CUDA Toolkit v11.7 directory '' does not\n  exist.  Check the installation.\n", "VSC5007", ""},
	} {
		t.Run(name, func(t *testing.T) {
			report := Text(c.log)
			var got []string
			for _, code := range codesOf(report.Causes) {
				got = append(got, string(code))
			}
			require.Equal(t, c.want, strings.Join(got, " "), report)
			if c.says != "" {
				assert.Contains(t, report.Causes[0].Error(), c.says)
			}
		})
	}
}

func TestAdviceForOtherBuildSystemsNamesNoProject(t *testing.T) {
	t.Parallel()
	report := Text("a.o: undefined reference to `cufftPlan1d'\nmake[2]: *** [CMakeFiles/app.dir/build.make:97: app] Error 1")
	require.Len(t, report.Causes, 1)
	assert.Equal(t, "Add `-lcufft` to the linker's inputs.", report.Causes[0].Next)
}

func TestUnquotedPath(t *testing.T) {
	t.Parallel()
	for options, want := range map[string]string{
		`a.lib -LIBPATH:C:/Program Files/NVIDIA GPU Toolkit/lib b.lib`: `C:/Program Files/NVIDIA GPU Toolkit/lib`,
		`/LIBPATH:"C:\Program Files\lib" /LIBPATH:C:\lib sub\b.lib`:    "",
		`-IC:\include src\k.cu -IC:\a D:\b\c`:                          "",
	} {
		got, _ := UnquotedPath(options)
		assert.Equal(t, want, got, options)
	}
}

func TestSymbolIsFoundInEveryLanguage(t *testing.T) {
	t.Parallel()
	for _, text := range []string{
		`Verweis auf nicht aufgelöstes externes Symbol "cufftPlan1d" in Funktion "main".`,
		`symbole externe non résolu cufftPlan1d référencé dans la fonction main`,
		`riferimento al simbolo esterno cufftPlan1d non risolto nella funzione main`,
		`símbolo externo cufftPlan1d sin resolver al que se hace referencia en la función main`,
		`símbolo externo não resolvido, cufftPlan1d, referenciado na função main`,
		`nierozpoznany symbol zewnętrzny cufftPlan1d przywołany w funkcji main`,
		`ссылка на неразрешенный внешний символ cufftPlan1d в функции main`,
		`无法解析的外部符号 cufftPlan1d，函数 main 中引用了该符号`,
		`未解決の外部シンボル cufftPlan1d が関数 main で参照されました`,
		`cufftPlan1d 외부 기호(참조 위치: main 함수)에서 확인하지 못했습니다.`,
	} {
		assert.Equal(t, "cufftPlan1d", unresolvedSymbol("k.obj : error LNK2019: "+text).name, text)
	}
}

func TestErrorListRows(t *testing.T) {
	t.Parallel()
	report := Text("Severity\tCode\tDescription\tProject\tFile\tLine\tSuppression State\n" +
		"Error (active)\tE0020\tidentifier \"threadIdx\" is undefined\tapp\tC:\\app\\k.cu\t5\t\n" +
		"Fehler (aktiv)\tE0029\tEs wurde ein Ausdruck erwartet.\tapp\tC:\\app\\k.cu\t9\t\n" +
		"Warnung\tMSB8028\tDas Zwischenverzeichnis ist geteilt.\tapp\tC:\\VS\\a.targets\t9\t\n" +
		"Errore\tMSB3721\t\"nvcc.exe -c k.cu\" con codice 1.\tapp\tC:\\VS\\CUDA 12.4.targets\t799\t\n" +
		"错误\t\tidentifier \"n\" is undefined\tapp\tC:\\app\\k.cu\t12\t\n")
	require.Equal(t, []finding.Code{"VSC5390"}, codesOf(report.Causes))
	assert.Equal(t, `C:\app\k.cu`, report.Causes[0].File)
	assert.Equal(t, 12, report.Causes[0].Line)
	assert.Equal(t, 6, report.Causes[0].LogLine)
	require.Equal(t, []finding.Code{"VSC5901"}, codesOf(report.Noise))
	assert.Equal(t, 2, report.Noise[0].Count)

	old := Text("Error   5   error LNK2019: unresolved external symbol _cudaFree@4 referenced in function _main  k.obj  app")
	assert.Equal(t, []finding.Code{"VSC5401"}, codesOf(old.Causes))
}

func TestProgram(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		status int
		output string
		want   []finding.Code
	}{
		{0, "max error: 0.001\nk.cu(3): error: within bounds\n", nil},
		{0, "code: 222, reason: the provided PTX was compiled with an unsupported toolchain.", []finding.Code{"VSC5502"}},
		{1, "CUDA error 700 in step()", []finding.Code{"VSC5510"}},
		{3, "wrong result", []finding.Code{codeProgramFailed}},
		{-1073741515, "", []finding.Code{"VSC5506"}},
		{0xC0000135, "", []finding.Code{"VSC5506"}},
		{139, "out of memory in cudaMalloc", []finding.Code{"VSC5513", "VSC5516"}},
	} {
		assert.Equal(t, c.want, codesOf(Program(c.status, c.output).Causes), c)
	}
}

func TestAProgramsOwnComplaintIsQuoted(t *testing.T) {
	t.Parallel()
	for output, want := range map[string]string{
		"Starting\r\n\x1b[31mCannot find the input file\x1b[0m\r\n. Exiting..\r\n": ", after: Cannot find the input file",
		"error: compilation failed\n" + strings.Repeat("went on\n", 9):             " and named no CUDA error",
		"": " and named no CUDA error",
	} {
		assert.Equal(t, "the program ended with status 1"+want, Program(1, output).Causes[0].Text)
	}
}
