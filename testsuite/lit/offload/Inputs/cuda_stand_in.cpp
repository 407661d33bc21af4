// Stands in for NVIDIA's driver, libcuda.so.1, on a machine with no GPU. It checks what it is given as the real one
// would, and runs each kernel's x86-64 twin from the library that $TWINS names. Work is put off until something waits
// for it, and the GPU's memory can be reached only then, so a missing wait or transfer shows.
//
// $CAPABILITY is the GPU's, such as 90. Under $FAIL_KERNELS every kernel fails. $LOG gets a line for each call of note.
#include <dlfcn.h>
#include <elf.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <map>
#include <string_view>
#include <tuple>
#include <vector>

namespace {

enum Status {
  kSuccess = 0,
  kInvalid = 1,
  kDeinitialised = 4,
  kNoDevice = 101,
  kNoContext = 201,
  kNoBinary = 209,
  kNotFound = 500,
  kLaunchFailed = 719
};
using Word = std::uint64_t;
constexpr std::size_t kMostWords = 192;

auto& allocations = *new std::map<Word, std::size_t>;
auto& queue = *new std::vector<std::function<void()>>;
thread_local int pushed = 0;
bool is_shut_down = false, has_failed = false;

int capability() { return std::atoi(std::getenv("CAPABILITY")); }

void note(const char* call) {
  static std::FILE* const log = std::getenv("LOG") ? std::fopen(std::getenv("LOG"), "w") : nullptr;
  if (log != nullptr) std::fprintf(log, "%s\n", call);
}

Status state() {
  return is_shut_down ? kDeinitialised : pushed == 0 ? kNoContext : has_failed ? kLaunchFailed : kSuccess;
}

void protect(int rights) {
  for (const auto& [address, bytes] : allocations) mprotect(reinterpret_cast<void*>(address), bytes, rights);
}

Status queue_copy(Word on_gpu, void* to, const void* from, std::size_t bytes) {
  auto allocation = allocations.upper_bound(on_gpu);
  if (allocation-- == allocations.begin() || on_gpu + bytes > allocation->first + allocation->second)
    return kInvalid;
  queue.emplace_back([=] { std::memcpy(to, from, bytes); });
  return state();
}

// CUDA 13 moved the architecture in a cubin's flags.
bool suits_gpu(const Elf64_Ehdr& cubin) {
  const int built_for = (cubin.e_ident[EI_ABIVERSION] >= 8 ? cubin.e_flags >> 8 : cubin.e_flags) & 0xff;
  return std::memcmp(cubin.e_ident, ELFMAG, SELFMAG) == 0 && cubin.e_machine == EM_CUDA &&
         built_for / 10 == capability() / 10 && built_for <= capability();
}

}  // namespace

extern "C" {

Status cuInit(unsigned /*flags*/) {
  std::atexit([] { is_shut_down = true; });
  return kSuccess;
}
Status cuGetErrorString(Status status, const char** text) {
  *text = status == kNoDevice   ? "invalid device ordinal"
          : status == kNoBinary ? "no kernel image"
                                : "failure";
  return kSuccess;
}
Status cuDeviceGetCount(int* count) { return *count = 1, kSuccess; }
Status cuDeviceGet(int* device, int number) { return (*device = number) == 0 ? kSuccess : kNoDevice; }
Status cuDeviceGetAttribute(int* value, int attribute, int /*device*/) {
  *value = attribute == 75 ? capability() / 10 : attribute == 76 ? capability() % 10 : 2;
  return kSuccess;
}
Status cuDevicePrimaryCtxRetain(void** /*context*/, int /*device*/) { return kSuccess; }
Status cuCtxPushCurrent_v2(void* /*context*/) { return is_shut_down ? kDeinitialised : (++pushed, kSuccess); }
Status cuCtxPopCurrent_v2(void** /*context*/) { return pushed-- > 0 ? kSuccess : kNoContext; }
Status cuStreamCreate(void** /*stream*/, unsigned /*flags*/) { return state(); }

Status cuStreamSynchronize(void* /*stream*/) {
  note("wait");
  protect(PROT_READ | PROT_WRITE);
  for (const auto& work : queue) work();
  queue.clear();
  protect(PROT_NONE);
  return state();
}

Status cuMemAlloc_v2(Word* memory, std::size_t bytes) {
  *memory = reinterpret_cast<Word>(mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  allocations[*memory] = bytes;
  return state();
}
Status cuMemFree_v2(Word memory) {
  munmap(reinterpret_cast<void*>(memory), allocations.extract(memory).mapped());
  return state();
}
Status cuMemHostAlloc(void** memory, std::size_t bytes, unsigned /*flags*/) {
  *memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return state();
}
Status cuMemcpyHtoDAsync_v2(Word to, const void* from, std::size_t bytes, void* /*stream*/) {
  note("upload");
  return queue_copy(to, reinterpret_cast<void*>(to), from, bytes);
}
Status cuMemcpyDtoHAsync_v2(void* to, Word from, std::size_t bytes, void* /*stream*/) {
  note("download");
  return queue_copy(from, to, reinterpret_cast<void*>(from), bytes);
}

Status cuModuleLoadData(const Elf64_Ehdr** module, const Elf64_Ehdr* cubin) {
  if (!suits_gpu(*cubin)) return kNoBinary;
  note("load");
  *module = cubin;
  return state();
}
Status cuModuleUnload(void* /*module*/) { return state(); }
Status cuModuleGetFunction(void** function, const Elf64_Ehdr* cubin, const char* name) {
  const std::string_view bytes(reinterpret_cast<const char*>(cubin), cubin->e_shoff);
  if (bytes.find(name) == bytes.npos) return kNotFound;
  *function = dlsym(dlopen(std::getenv("TWINS"), RTLD_NOW), name);
  return *function == nullptr ? kNotFound : state();
}

Status cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, void* /*function*/, int /*threads*/,
                                                   std::size_t /*shared*/) {
  *blocks = 3;
  return state();
}

Status cuLaunchKernel(void* function, unsigned blocks, unsigned /*y*/, unsigned /*z*/, unsigned threads,
                      unsigned /*y*/, unsigned /*z*/, unsigned /*shared_bytes*/, void* /*stream*/,
                      void** /*parameters*/, void** extra) {
  if (blocks == 0 || threads == 0 || threads % 32 != 0 || threads > 1024) return kInvalid;
  note("launch");
  std::array<Word, kMostWords> words = {};
  const std::size_t count = *static_cast<std::size_t*>(extra[3]) / sizeof(Word);
  std::copy_n(static_cast<const Word*>(extra[1]), count, words.begin());
  words[count - 2] = words[count - 1] = 1;  // the twin's teams and threads
  queue.emplace_back([=] {
    has_failed = std::getenv("FAIL_KERNELS") != nullptr;
    // A twin that takes fewer words ignores the rest.
    std::apply([&](auto... word) { reinterpret_cast<void (*)(decltype(word)...)>(function)(word...); },
               words);
  });
  return state();
}
}
