#include "runtime/cuda/gpu.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <span>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "quartet/device/task.h"
#include "quartet/extent.h"
#include "runtime/cuda/api.h"

namespace quartet::cuda {
namespace {

// All work goes through one stream, in order. It lies in the GPU's primary context, which a program's own
// CUDA calls share, but waits for none of their streams.
class Gpu final : public device::Driver {
 public:
  Gpu() : Driver(true) {}

  const char* open(int number, int turn, device::Hardware& hardware) override {
    if (api_ == nullptr) lack_ = start(number, turn);
    hardware = hardware_;
    if (!lack_.empty()) return lack_.c_str();
    // Static destructors may run after the driver's own, and a forked child has no context.
    return in_context([] { return kSuccess; }) == nullptr ? nullptr : "CUDA is shut down in this process";
  }

  void* allocate(std::size_t bytes) override {
    Pointer memory = 0;
    in_context([&] { return api_->MemAlloc_v2(&memory, bytes); });
    return detail::pointer_to<void>(memory);
  }
  void* allocate_pinned(std::size_t bytes) override {
    void* memory = nullptr;
    in_context([&] { return api_->MemHostAlloc(&memory, bytes, kMappedToDevice); });
    return memory;
  }
  void release(void* memory) override {
    wait();
    in_context([&] { return api_->MemFree_v2(address_of(memory)); });
  }

  const char* upload(void* to, const void* from, std::size_t bytes) override {
    return finished([&] { return api_->MemcpyHtoDAsync_v2(address_of(to), from, bytes, stream_); });
  }
  const char* download(void* to, const void* from, std::size_t bytes) override {
    return finished([&] { return api_->MemcpyDtoHAsync_v2(to, address_of(from), bytes, stream_); });
  }
  const char* wait() override {
    return finished([] { return kSuccess; });
  }
  const char* refusal() override { return std::exchange(is_refused_, false) ? refusal_.c_str() : nullptr; }

  int resident_teams() const override { return resident_teams_; }

  void add(const Binary& binary) {
    const std::scoped_lock lock(code_mutex_);
    modules_.try_emplace(&binary);
  }

  void remove(const Binary& binary) {
    const std::scoped_lock lock(code_mutex_);
    kernels_.clear();
    const Module module = modules_.extract(&binary).mapped().module;
    if (module != nullptr && wait() == nullptr) in_context([&] { return api_->ModuleUnload(module); });
  }

  void launch(const void* key, int teams, int team_threads, std::span<const std::uint64_t> words) {
    const std::scoped_lock lock(code_mutex_);
    Kernel& kernel = kernels_[key];
    const char* error = nullptr;
    if (kernel.function == nullptr) error = in_context([&] { return load(key, team_threads, kernel); });
    resident_teams_ = kernel.teams_per_multiprocessor * hardware_.processors;
    if (error == nullptr && teams > 0)
      error = in_context([&] {
        // A kernel's first parameter is for OpenMP's state, of which a bare one has none.
        parameters_.assign(1, 0);
        parameters_.insert(parameters_.end(), words.begin(), words.end());
        std::size_t bytes = std::span(parameters_).size_bytes();
        void* extra[] = {detail::pointer_to<void>(kParameterBuffer), parameters_.data(),
                         detail::pointer_to<void>(kParameterBytes), &bytes, nullptr};
        return api_->LaunchKernel(kernel.function, teams, 1, 1, team_threads, 1, 1, 0, stream_, nullptr,
                                  extra);
      });
    is_refused_ = error != nullptr;
    if (is_refused_) refusal_ = "the GPU, an " + architecture_ + ", cannot start its kernel: " + error;
  }

 private:
  static constexpr Status kNotFound = 500;

  struct Kernel {
    Function function = nullptr;
    int teams_per_multiprocessor = 0;
  };

  struct Loaded {
    Module module = nullptr;
    Status status = kSuccess;
  };

  // Returns what is lacking, if anything.
  std::string start(int number, int turn) {
    api_ = load_api();
    if (api_ == nullptr) return "NVIDIA's driver (libcuda.so.1) is not installed";
    int device = 0, count = 0;
    Status status = api_->Init(0);
    if (status == kSuccess) status = api_->DeviceGetCount(&count);
    if (number >= 0 && number < count) number = (number + turn) % count;
    if (status == kSuccess) status = api_->DeviceGet(&device, number);
    if (status == kSuccess) status = api_->DevicePrimaryCtxRetain(&context_, device);
    const char* const error =
        status != kSuccess ? api_->error(status)
                           : in_context([&] { return api_->StreamCreate(&stream_, kNonBlockingStream); });
    if (error != nullptr) return "there is no device " + std::to_string(number) + " to use: " + error;
    const auto attribute = [&](Attribute which) {
      int value = 0;
      api_->DeviceGetAttribute(&value, which, device);
      return value;
    };
    hardware_ = {kOwnDevice, attribute(Attribute::multiprocessors)};
    architecture_ = "sm_" + std::to_string(attribute(Attribute::capability_major)) +
                    std::to_string(attribute(Attribute::capability_minor));
    return {};
  }

  // The caller's own context, if it has one, is left as it was.
  template <class Call>
  const char* in_context(const Call& call) const {
    if (const Status status = api_->CtxPushCurrent_v2(context_)) return api_->error(status);
    const Status status = call();
    Context popped = nullptr;
    api_->CtxPopCurrent_v2(&popped);
    return api_->error(status);
  }

  // Even an upload is waited for, as one from pinned memory would go on reading it.
  template <class Call>
  const char* finished(const Call& queue) const {
    return in_context([&] {
      const Status status = queue();
      return status != kSuccess ? status : api_->StreamSynchronize(stream_);
    });
  }

  // A binary is loaded when its first kernel is launched, from the first image that suits the GPU.
  Status load(const void* key, int team_threads, Kernel& kernel) {
    for (auto& [binary, loaded] : modules_) {
      const Entry* const entry = std::ranges::find(binary->first_entry, binary->end_entry, key, &Entry::key);
      if (entry == binary->end_entry) continue;
      const bool is_tried = loaded.module != nullptr || loaded.status != kSuccess;
      for (int k = 0; k < binary->image_count && !is_tried && loaded.module == nullptr; ++k)
        loaded.status = api_->ModuleLoadData(&loaded.module, binary->images[k].begin);
      if (loaded.status != kSuccess) return loaded.status;
      if (const Status status = api_->ModuleGetFunction(&kernel.function, loaded.module, entry->name))
        return status;
      return api_->OccupancyMaxActiveBlocksPerMultiprocessor(&kernel.teams_per_multiprocessor,
                                                             kernel.function, team_threads, 0);
    }
    return kNotFound;
  }

  const Api* api_ = nullptr;
  std::string lack_, architecture_;
  device::Hardware hardware_ = {};
  Context context_ = nullptr;
  Stream stream_ = nullptr;

  std::vector<std::uint64_t> parameters_;
  std::string refusal_;
  bool is_refused_ = false;
  int resident_teams_ = 0;

  std::mutex code_mutex_;  // libraries come and go while loops run
  std::map<const Binary*, Loaded> modules_;
  std::unordered_map<const void*, Kernel> kernels_;
};

// Never destroyed, because the destructors of users' static objects may run foralls.
Gpu& gpu() {
  static Gpu* const only = new Gpu;
  return *only;
}

}  // namespace

void add_binary(const Binary& binary) { gpu().add(binary); }
void remove_binary(const Binary& binary) { gpu().remove(binary); }

void launch(const void* key, int teams, int team_threads, const Arguments& arguments) {
  gpu().launch(key, teams, team_threads, {arguments.words, arguments.count});
}

}  // namespace quartet::cuda

quartet::device::Driver& quartet::device::cuda_driver() { return cuda::gpu(); }
