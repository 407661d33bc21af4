// A child of fork() has only the forking thread, but GCC's OpenMP library still counts on that thread's pool.
// So the pool is dismissed beforehand, and parent and child each start a new one when they need it.
#include <link.h>
#include <pthread.h>
#include <sys/stat.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <limits>
#include <mutex>
#include <span>
#include <string_view>
#include <vector>

#include "quartet/extent.h"
#include "quartet/pool.h"

namespace quartet::detail {
namespace {

struct Guards {
  std::mutex mutex;  // held across a fork()
  std::vector<const ForkGuard*> all;
};

// Never destroyed, as a guard may outlive any other static object.
Guards& guards() {
  static auto* const instance = new Guards;
  return *instance;
}

thread_local bool keeps_pool = false;  // through the present fork()
thread_local bool pool_is_lost = false;

// Whether its thread-local variables are bookkeeping that a new thread starts again.
bool is_runtime_library(const dl_phdr_info& module) {
  std::string_view name = module.dlpi_name;
  name.remove_prefix(name.rfind('/') + 1);
  return std::ranges::any_of(
      std::initializer_list<std::string_view>{"libc.", "libstdc++.", "libgomp", "libomp", "libquartet.",
                                              "libasan.", "libtsan.", "libjemalloc.", "libtcmalloc",
                                              "libmimalloc."},
      [&](std::string_view prefix) { return name.starts_with(prefix); });
}

// Whether the calling thread has changed any of the module's thread-local variables.
int has_changed_variables(dl_phdr_info* module, std::size_t /*size*/, void* /*unused*/) {
  if (module->dlpi_tls_data == nullptr || is_runtime_library(*module)) return 0;
  const std::span segments(module->dlpi_phdr, module->dlpi_phnum);
  const auto& image = *std::ranges::find(segments, ElfW(Word){PT_TLS}, &ElfW(Phdr)::p_type);
  const std::span bytes(static_cast<const char*>(module->dlpi_tls_data), image.p_memsz);
  return std::memcmp(bytes.data(), pointer_to<void>(module->dlpi_addr + image.p_vaddr), image.p_filesz) !=
             0 ||
         std::ranges::any_of(bytes.subspan(image.p_filesz), [](char byte) { return byte != 0; });
}

// The parent's `threadprivate` variables must outlive the fork().
bool holds_state(const Team& pool) {
  std::atomic<bool> found = false;
  pool.run([&](int processor, int /*count*/) {
    if (processor != 0 && dl_iterate_phdr(has_changed_variables, nullptr) != 0) found = true;
  });
  return found;
}

// In the whole process; or more, if the system does not say. The folder has a link for each, and two others.
int count_threads() {
  struct stat folder = {};
  const bool is_known = stat("/proc/self/task", &folder) == 0 && folder.st_nlink > 2;
  return is_known ? static_cast<int>(folder.st_nlink) - 2 : std::numeric_limits<int>::max();
}

void before_fork() {
  guards().mutex.lock();
  keeps_pool = false;
  const int threads = count_threads();
  if (threads == 1 || pool_is_lost || guards().all.empty()) return;
  const ForkGuard& guard = *guards().all.front();
  keeps_pool = holds_state(guard.widest_team().at_most(threads)) || !guard.dismiss_pool();
}

void in_parent() { guards().mutex.unlock(); }

void in_child() {
  pool_is_lost |= keeps_pool;
  guards().mutex.unlock();
}

}  // namespace

bool has_lost_pool() { return pool_is_lost; }

ForkGuard::ForkGuard(Team (*team)(), bool (*dismiss)()) : widest_team(team), dismiss_pool(dismiss) {
  [[maybe_unused]] static const int kRegistered = pthread_atfork(before_fork, in_parent, in_child);
  const std::scoped_lock lock(guards().mutex);
  guards().all.push_back(this);
}

ForkGuard::~ForkGuard() {
  const std::scoped_lock lock(guards().mutex);
  std::erase(guards().all, this);
}

}  // namespace quartet::detail
