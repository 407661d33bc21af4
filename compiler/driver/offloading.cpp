#include "compiler/driver/offloading.h"

#include "compiler/driver/failure.h"
#include "compiler/driver/files.h"
#include "compiler/driver/installation.h"
#include "compiler/driver/process.h"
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

bool is_gpu(const std::string& name) { return llvm::Regex("^sm_[0-9]+a?$").match(name); }

}  // namespace

void check_architecture(const std::string& name) {
  if (name != kHostLike && !is_gpu(name))
    throw Failure("unknown architecture '" + name +
                  "'; --offload takes that of an NVIDIA GPU, such as sm_90, or " + kHostLike);
}

std::string present_architecture() {
  const ProcessResult gpus = run({{llvm_folder() + "/bin/nvptx-arch"}, Command::Mode::captured});
  const std::string first = gpus.out.substr(0, gpus.out.find('\n'));
  return gpus.succeeded() && is_gpu(first) ? first : kHostLike;
}

std::string architecture_of_inputs(const Arguments& arguments) {
  for (const std::string& path : arguments.values(Role::link_input)) {
    if (!llvm::sys::fs::is_regular_file(path) || !(path.ends_with(".o") || path.ends_with(".a"))) continue;
    const auto file = llvm::MemoryBuffer::getFile(path, false, false);
    llvm::SmallVector<llvm::object::OffloadFile> images;
    // What cannot be read is left to the linker to complain of.
    if (file) llvm::consumeError(llvm::object::extractOffloadBinaries(**file, images));
    for (const llvm::object::OffloadFile& image : images) {
      if (image.getBinary()->getOffloadKind() != llvm::object::OFK_OpenMP) continue;
      const std::string name = image.getBinary()->getArch().str();
      if (is_gpu(name)) return name;
      if (image.getBinary()->getTriple().starts_with("x86_64")) return kHostLike;
    }
  }
  return {};
}

Words with_offloading(Arguments arguments, const std::string& architecture) {
  // CMake names GCC's OpenMP library, whose functions would hide LLVM's.
  std::erase_if(arguments.list(), [](const Argument& argument) {
    return argument.role == Role::link_input &&
           (argument.value == "gomp" || name_of(argument.value).starts_with("libgomp."));
  });
  const std::string libraries = llvm_folder() + "/lib";
  // Without CUDA mode, a local variable whose address is taken may be moved to memory that threads share.
  // LLVM leaves CUDA's sqrtf approximate, so the one that rounds correctly takes its place.
  Words words = is_gpu(architecture) ? Words{"--offload-arch=" + architecture, "-fopenmp-cuda-mode",
                                             "--libomptarget-nvptx-bc-path=" + libraries,
                                             "-Wno-unknown-cuda-version", "-D__nv_sqrtf=__nv_fsqrt_rn"}
                                     : Words{"-fopenmp-targets=x86_64-pc-linux-gnu"};
  if (arguments.links()) words.push_back("-Wl,-rpath," + libraries);
  return words + arguments.all();
}

}  // namespace quartet::driver
