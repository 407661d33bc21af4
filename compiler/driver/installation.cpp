#include "compiler/driver/installation.h"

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

std::string compiler_path(Language language) {
  return prefix() + (language == Language::c ? "/bin/quartet-cc" : "/bin/quartet-c++");
}

// PREFIX/include would bring other packages' headers along, and as /usr/include it breaks #include_next.
Words compile_flags() {
  return {"-fopenmp", "-D_QUARTET", "-isystem", library_folder() + "/quartet/include"};
}

Words link_flags(const Words& user_flags, bool is_self_contained) {
  // A partial link leaves the runtime to the last one.
  if (llvm::is_contained(user_flags, "-r")) return {};
  const std::string folder = library_folder();
  const bool is_all_static =
      llvm::is_contained(user_flags, "-static") || llvm::is_contained(user_flags, "-static-pie");
  const bool is_static = is_self_contained || is_all_static;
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
  Words words = Words{"-x", "none", folder + "/libquartet_matrix.a"} + ranks + runtime +
                split_words(is_all_static ? QUARTET_STATIC_LIBRARIES : QUARTET_SYSTEM_LIBRARIES);
  if (llvm::is_contained(user_flags, "-shared"))
    words.emplace_back("-Wl,--exclude-libs,libquartet.a:libquartet_matrix.a:libquartet_cuda.a");
  // The archives were built with libstdc++, which can stand beside libc++.
  if (llvm::is_contained(user_flags, "-stdlib=libc++"))
    words += {"-Wl,--push-state,--as-needed", "-l:libstdc++.so.6", "-Wl,--pop-state"};
  return words;
}

Words cxx_link_flags() { return {"-Wl,--push-state,--as-needed", "-lstdc++", "-lm", "-Wl,--pop-state"}; }

bool has_mpi() { return !split_words(QUARTET_MPI_LIBRARIES).empty(); }

Words mpi_link_flags() { return {"-x", "none", library_folder() + "/libquartet_ranks.a"}; }

std::string clang_path() { return QUARTET_CLANG_PATH; }

std::string version() { return QUARTET_VERSION " (front end: LLVM " LLVM_VERSION_STRING ")"; }

}  // namespace quartet::driver
