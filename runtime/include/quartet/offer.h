// An entry loop in another function cannot name the strip, so a row *offers* it the kernel's result through
// its thread. Any other caller finds no offer, and a copy of the function that was not translated looks for
// none. Both then run the loop itself.
#pragma once

#include <cstdint>
#include <type_traits>

#include "quartet/sweep_strip.h"

namespace quartet {

// `kLoop` stands for the entry loop and its total. A row holds the offer for as long as it runs.
template <std::uint64_t kLoop, class Op, class Result>
class Offer {
 public:
  template <bool kListed>
  Offer(const detail::Strip<kListed>& /*strip*/, int /*k*/) {}
  template <bool kListed>
  Offer(const detail::KernelStrip<Result, kListed>& strip, int k) : result_(strip.result(Op(), k)) {
    open_ = this;
  }
  template <bool kListed>
  Offer(detail::CheckStrip<Result, kListed>& strip, int k)
      : result_(strip.result(Op(), k)),
        check_(&strip.check()),
        checker_(&strip.checker()),
        row_(strip.ordinal(k)) {
    open_ = this;
  }
  Offer(const Offer&) = delete;
  Offer& operator=(const Offer&) = delete;
  ~Offer() { open_ = nullptr; }

  // Null if there is none.
  static constexpr const Offer* find() { return __builtin_is_constant_evaluated() ? nullptr : open_; }

  // As a strip's. A template's other instantiations have totals of any type.
  template <class Total>
  bool fold_total(Total&& total) const {
    if constexpr (kFits<Total>) {
      if (check_ == nullptr) return detail::fold_result<Op>(total, result_);
      check_->before_loop<Op>(total, result_);
    }
    return false;
  }
  template <class Total>
  void verify_total(Total&& total) const {
    if constexpr (kFits<Total>) {
      if (check_ != nullptr) check_->after_loop(total, *checker_, row_);
    }
  }

 private:
  template <class Total>
  static constexpr bool kFits = std::is_same_v<Op, Any> ? std::is_integral_v<std::remove_reference_t<Total>>
                                                        : std::is_same_v<Total, Result&>;

  // Hidden, or the library that has it could not be unloaded.
  [[gnu::visibility("hidden")]] static inline thread_local const Offer* open_ = nullptr;

  Result result_ = {};
  detail::RowCheck* check_ = nullptr;
  const detail::Checker* checker_ = nullptr;
  long row_ = 0;
};

}  // namespace quartet
