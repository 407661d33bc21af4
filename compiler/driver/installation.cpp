#include "compiler/driver/installation.h"

#include "compiler/driver/arguments.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace quartet::driver {
namespace {

std::string prefix() {
  const std::string executable = llvm::sys::fs::getMainExecutable(nullptr, nullptr);
  return llvm::sys::path::parent_path(llvm::sys::path::parent_path(executable)).str();
}

}  // namespace

std::string library_folder() { return prefix() + "/lib"; }

std::string compiler_path() { return prefix() + "/bin/quartet-c++"; }

// PREFIX/include would bring other packages' headers along, and as /usr/include it breaks #include_next.
Words compile_flags() {
  return {"-fopenmp", "-D_QUARTET", "-isystem", library_folder() + "/quartet/include"};
}

Words link_flags(const Words& user_flags, bool is_self_contained) {
  // A partial link leaves the runtime to the last one.
  if (llvm::is_contained(user_flags, "-r")) return {};
  const std::string folder = library_folder();
  const bool is_static = is_self_contained || llvm::is_contained(user_flags, "-static") ||
                         llvm::is_contained(user_flags, "-static-pie");
  const Words runtime = is_static ? Words{folder + "/libquartet.a"}
                                  : Words{"-Wl,--push-state,--as-needed",
                                          folder + "/libquartet.so",
                                          "-Wl,--pop-state",
                                          "-Xlinker",
                                          "-rpath",
                                          "-Xlinker",
                                          folder};
  Words ranks;
  if (llvm::is_contained(user_flags, "-D_QUARTET_MPI"))
    ranks = Words{folder + (is_static ? "/libquartet_mpi.a" : "/libquartet_mpi.so")} +
            split_words(QUARTET_MPI_LIBRARIES);
  return Words{"-x", "none", folder + "/libquartet_matrix.a"} + ranks + runtime +
         split_words(QUARTET_SYSTEM_LIBRARIES);
}

Words cxx_link_flags() { return {"-Wl,--push-state,--as-needed", "-lstdc++", "-lm", "-Wl,--pop-state"}; }

bool has_mpi() { return !split_words(QUARTET_MPI_LIBRARIES).empty(); }

Words mpi_link_flags() { return {"-x", "none", library_folder() + "/libquartet_ranks.a"}; }

std::string clang_path() { return QUARTET_CLANG_PATH; }

std::string version() { return QUARTET_VERSION " (front end: LLVM " LLVM_VERSION_STRING ")"; }

}  // namespace quartet::driver
