// What generated code calls to run a forall on a device. It needs clang++ with OpenMP offloading: see
// docs/offload.md.
#pragma once

#include <omp.h>

#include <cstddef>
#include <tuple>
#include <utility>

#include "quartet/device/work.h"
#ifndef _QUARTET_CUDA
#include "quartet/device/openmp_driver.h"
#endif

namespace quartet {
namespace device {

// The one target region. A bare one has no OpenMP state on the device, and scalars are passed in its launch.
template <class Code, class... Words>
void launch_words(int device, int teams, int threads, Words... words) {
#pragma omp target teams ompx_bare device(device) num_teams(teams) thread_limit(threads)
  Code::enter(words...);
}

template <class Code, std::size_t... kWord>
void launch_array(const Launch& launch, const Word* words, std::index_sequence<kWord...> /*numbers*/) {
#ifndef _QUARTET_CUDA
  if (launch.teams == 0) return;
#endif
  launch_words<Code>(launch.device, launch.teams, launch.team_threads, words[kWord]...);
}

}  // namespace device

// Offers a forall to the device. `Partials` are its Reductions and Lasts. All must outlive the run.
template <class Form, std::size_t kInputs, class... Partials>
class OnDevice final : public detail::DeviceTask {
 public:
  OnDevice(QuartetLoop& loop, device::Request asked_by, Form /*form*/, const device::Input (&table)[kInputs],
           const device::Word* given_values, Partials&... partials)
      : partials_(partials...) {
#ifdef _QUARTET_CUDA
    driver = &device::cuda_driver();
#else
    driver = &device::openmp_driver();
#endif
    device_number = omp_get_default_device();
    request = asked_by;
    inputs = table;
    input_count = kInputs;
    given = given_values;
    totals = sizeof...(Partials);
    keeps_order = (device::WarpTotalFor<Partials>::kKeepsOrder || ...);
    result_bytes = (sizeof(typename device::WarpTotalFor<Partials>::Result) + ... + 0);
    runs_in_place = Form::kRunsInPlace;
    is_coloured = Form::kIsColoured;
    always_folds = Form::kAlwaysFolds;
    loop.device = this;
    if (loop.executor == nullptr) loop.executor = &detail::kDevice;  // that of the ranks calls it in turn
  }

  void launch(const device::Launch& launch) override {
    if constexpr (Form::kHasProduct) {
      if (launch.matrix != nullptr && launch.matrix->strips != 0)
        return launch_work<device::StripWork<Form>>(launch);
      if (launch.matrix != nullptr && launch.matrix->order != 0)
        return launch_work<device::SliceWork<Form, true>>(launch);
      if (launch.matrix != nullptr) return launch_work<device::SliceWork<Form, false>>(launch);
    }
    if constexpr (Form::kHasProduct && Form::kRunsInPlace) {
      if (launch.rows != nullptr) return launch_work<device::CsrWork<Form>>(launch);
    }
    if constexpr (Form::kIsColoured) {
      launch_work<device::ColourWork<Form>>(launch);
    } else if constexpr (Form::kRunsInPlace) {
      launch_work<device::RowWork<Form>>(launch);
    }
  }

  void collect([[maybe_unused]] const device::Grid& grid) override {
    [[maybe_unused]] std::size_t number = 0;
    std::apply(
        [&](Partials&... partials) { (device::WarpTotalFor<Partials>::end(partials, grid, number++), ...); },
        partials_);
  }

 private:
  template <class Work>
  void launch_work(const device::Launch& launch) {
    using Code = device::Program<Work, typename Form::Kernel, device::WarpTotalFor<Partials>...>;
    device::Word words[Code::kFirstInput + kInputs];
    const typename Work::Arguments arguments = Work::arguments(launch);
    __builtin_memcpy(words, &arguments, sizeof arguments);
    device::Word* next = words + Code::kFirstStart;
    std::apply(
        [&](Partials&... partials) { ((*next++ = device::WarpTotalFor<Partials>::begin(partials)), ...); },
        partials_);
    __builtin_memcpy(next, launch.inputs, kInputs * sizeof(device::Word));
    device::launch_array<Code>(launch, words, std::make_index_sequence<Code::kFirstInput + kInputs>());
  }

  std::tuple<Partials&...> partials_;
};

}  // namespace quartet
