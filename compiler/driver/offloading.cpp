#include "compiler/driver/offloading.h"

#include <set>

#include "clang/Basic/Cuda.h"
#include "compiler/driver/failure.h"
#include "compiler/driver/files.h"
#include "compiler/driver/installation.h"
#include "compiler/driver/process.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Object/OffloadBinary.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

namespace quartet::driver {
namespace {

constexpr const char* kHostLike = "x86-64";

std::string llvm_folder() {
  return llvm::sys::path::parent_path(llvm::sys::path::parent_path(clang_path())).str();
}

// Empty if there is none.
std::string present_gpu() {
  const ProcessResult gpus = run({{llvm_folder() + "/bin/nvptx-arch"}, Command::Mode::captured});
  return gpus.succeeded() ? gpus.out.substr(0, gpus.out.find('\n')) : "";
}

void check_gpu(const std::string& name) {
  if (name.starts_with("gfx"))
    throw Failure("'" + name + "' is an AMD GPU, and Quartet's kernels are written for NVIDIA's alone");
#if LLVM_VERSION_MAJOR > 18
  if (clang::IsNVIDIAOffloadArch(clang::StringToOffloadArch(name))) return;
#else
  if (clang::IsNVIDIAGpuArch(clang::StringToCudaArch(name))) return;
#endif
  if (llvm::Regex("^sm_[0-9]+[a-z]?$").match(name))
    throw Failure("Clang " LLVM_VERSION_STRING ", on which Quartet was built, cannot compile for '" + name +
                  "'");
  throw Failure("unknown architecture '" + name +
                "'; --offload takes those of NVIDIA GPUs, such as sm_90 or sm_80,sm_90, or native, or " +
                kHostLike);
}

}  // namespace

std::string checked_architecture(const std::string& name) {
  if (name == kHostLike) return name;
  llvm::SmallVector<std::string> gpus;
  for (const llvm::StringRef gpu : llvm::split(name, ',')) {
    gpus.push_back(gpu == "native" ? present_gpu() : gpu.str());
    if (gpu == "native" && gpus.back().empty()) throw Failure("--offload=native finds no NVIDIA GPU");
    check_gpu(gpus.back());
  }
  return llvm::join(gpus, ",");
}

std::string present_architecture() {
  const std::string gpu = present_gpu();
  return gpu.empty() ? kHostLike : checked_architecture(gpu);
}

std::string architecture_of_inputs(const Arguments& arguments) {
  std::set<std::string> names;
  for (const std::string& path : arguments.values(Role::link_input)) {
    if (!llvm::sys::fs::is_regular_file(path) || !(path.ends_with(".o") || path.ends_with(".a"))) continue;
    const auto file = llvm::MemoryBuffer::getFile(path, false, false);
    llvm::SmallVector<llvm::object::OffloadFile> images;
    // What cannot be read is left to the linker to complain of.
    if (file) llvm::consumeError(llvm::object::extractOffloadBinaries(**file, images));
    for (const llvm::object::OffloadFile& image : images) {
      if (image.getBinary()->getOffloadKind() != llvm::object::OFK_OpenMP) continue;
      const llvm::StringRef triple = image.getBinary()->getTriple();
      if (triple.starts_with("nvptx")) names.insert(image.getBinary()->getArch().str());
      if (triple.starts_with("x86_64")) names.insert(kHostLike);
    }
  }
  if (names.contains(kHostLike) && names.size() > 1)
    throw Failure("some objects were built for " + *names.begin() + " and others for " + kHostLike +
                  "; build them all with the same --offload");
  return llvm::join(names, ",");
}

void require_toolkit(const Arguments& arguments, const std::string& architecture) {
  if (architecture == kHostLike) return;
  // runtime/cuda/gpu.h mirrors tables whose layout changes between versions.
  if (LLVM_VERSION_MAJOR != 19) throw Failure("building for a GPU needs a Quartet that was built on LLVM 19");
  Words probe = {clang_path(), "--target=nvptx64-nvidia-cuda", "-c", "-x", "c++", "/dev/null",
                 "-o",         temporary_path("probe.o")};
  for (const std::string& word : arguments.all())
    if (word.starts_with("--cuda-path") || word.starts_with("--ptxas-path")) probe.push_back(word);
  for (const llvm::StringRef gpu : llvm::split(architecture, ',')) {
    if (run({probe + Words{"-fno-crash-diagnostics", "-march=" + gpu.str()}, Command::Mode::captured})
            .succeeded())
      continue;
    throw Failure("no CUDA toolkit was found that compiles for " + gpu.str() +
                  "; name one with --cuda-path=FOLDER (CUDA 13 starts at sm_75)");
  }
}

Words with_offloading(Arguments arguments, const std::string& architecture) {
  // CMake names GCC's OpenMP library, whose functions would hide LLVM's.
  std::erase_if(arguments.list(), [](const Argument& argument) {
    return argument.role == Role::link_input &&
           (argument.value == "gomp" || name_of(argument.value).starts_with("libgomp."));
  });
  const std::string libraries = llvm_folder() + "/lib";
  Words words = arguments.links() ? Words{"-Wl,-rpath," + libraries} : Words{};
  if (arguments.has(Role::source)) words += {"-Xarch_device", "-D_QUARTET_DEVICE_PASS"};
  if (architecture == kHostLike)
    return words + Words{"-fopenmp-targets=x86_64-pc-linux-gnu"} + arguments.all();
  // Without CUDA mode, a local variable whose address is taken may be moved to memory that threads share.
  // LLVM leaves CUDA's sqrtf approximate, so the one that rounds correctly takes its place.
  words += {"--offload-arch=" + architecture,
            "-fopenmp-cuda-mode",
            "--libomptarget-nvptx-bc-path=" + libraries,
            "-Wno-unknown-cuda-version",
            "-D__nv_sqrtf=__nv_fsqrt_rn",
            "-D_QUARTET_CUDA"};
  words += arguments.all();
  // clang++ adds LLVM's offloading library after these, and only a program's own target regions need it.
  if (arguments.links()) words += {"-x", "none", library_folder() + "/libquartet_cuda.a", "-Wl,--as-needed"};
  return words;
}

}  // namespace quartet::driver
