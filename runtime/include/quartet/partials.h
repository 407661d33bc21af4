// Results that outlive a forall. Each part computes its own, and they are merged in the order of the parts,
// so the outcome does not depend on timing.
#pragma once

#include <cstddef>
#include <optional>
#include <type_traits>

#include "quartet/combine.h"
#include "quartet/description.h"

namespace quartet {
namespace detail {

// A result for each part. One part needs no allocation, unless its result would crowd the stack.
template <class T>
class PartResults : public QuartetPartial {
 public:
  PartResults(const PartResults&) = delete;
  PartResults& operator=(const PartResults&) = delete;

  void reset(int first_part, int parts) {
    if (first_part == 0 && parts != parts_) {
      Slot* const slots = is_allocated(parts) ? new Slot[static_cast<std::size_t>(parts)] : only_slot();
      release();
      slots_ = slots;
      parts_ = parts;
    }
    for (int part = first_part; part < parts; ++part) {
      slots_[part].value.reset();
      slots_[part].saw_term = slots_[part].saw_nan = false;
    }
  }

  void adopt(int part, const void* summary) {
    if constexpr (kIsNumber) {
      const unsigned char flags = static_cast<const unsigned char*>(summary)[sizeof(T)];
      if (flags == 0) return;
      __builtin_memcpy(static_cast<void*>(&slot(part).value.emplace()), summary, sizeof(T));
      slot(part).saw_term = true;
      slot(part).saw_nan = flags == kSawNan;
    }
  }

  template <class StripType>
  void finish(const StripType& strip, const T& value) {
    slot(strip.part()).value.emplace(value);
  }

 protected:
  struct Slot {
    std::optional<T> value;
    bool saw_term = false, saw_nan = false;
    char padding[64];  // keeps the parts off each other's cache lines
  };

  template <class Self>
  explicit PartResults(Self* /*self*/)
      : QuartetPartial{
            [](QuartetPartial* self, int first, int end) { static_cast<Self*>(self)->reset(first, end); },
            [](QuartetPartial* self) { static_cast<Self*>(self)->merge(); },
            [](const QuartetPartial* self, void* summary) {
              static_cast<const Self*>(self)->summarise(summary);
            },
            [](QuartetPartial* self, int part, const void* summary) {
              static_cast<Self*>(self)->adopt(part, summary);
            },
            kIsNumber ? sizeof(T) + 1 : 0,
            false,
            false} {}
  ~PartResults() { release(); }

  Slot& slot(int part) const { return slots_[part]; }
  int parts() const { return parts_; }

  // A summary is the value, and then a byte of flags.
  static constexpr bool kIsNumber = kIsArithmetic<T> || std::is_enum_v<T> || kIsComplex<T>;
  static void write_summary(const T& value, bool saw_nan, void* summary) {
    if constexpr (kIsNumber) {
      __builtin_memcpy(summary, &value, sizeof(T));
      static_cast<unsigned char*>(summary)[sizeof(T)] = saw_nan ? kSawNan : kHasValue;
    }
  }

 private:
  static constexpr unsigned char kHasValue = 1, kSawNan = 2;

  static constexpr bool kIsLarge = sizeof(T) > 1024;

  static bool is_allocated(int parts) { return kIsLarge || parts > 1; }
  Slot* only_slot() {
    if constexpr (kIsLarge) {
      return nullptr;
    } else {
      return &only_;
    }
  }
  void release() {
    if (is_allocated(parts_)) delete[] slots_;
  }

  std::conditional_t<kIsLarge, char, Slot> only_;
  Slot* slots_ = only_slot();
  int parts_ = kIsLarge ? 0 : 1;
};

template <class T, class = void>
struct RealPart {
  using Type = T;
};
template <class T>
struct RealPart<T, std::enable_if_t<kIsComplex<T>>> {
  using Type = typename T::value_type;
};

// The neutral value under the calling thread's rounding. That of a sum is -0, but +0 when rounding downward.
template <class Op, class T>
T present_neutral() {
  if constexpr (std::is_same_v<Op, Sum> && kIsComplex<T>) {
    const auto part = present_neutral<Op, typename T::value_type>();
    return {part, part};
  } else if constexpr (std::is_base_of_v<Sum, Op> && is_real<T>()) {
    const volatile float one = 1;
    return static_cast<T>(-(one - one));
  } else {
    return Op::template neutral<T>();
  }
}

}  // namespace detail

// A variable that the rows only combine into.
template <class Op, class T>
class Reduction final : public detail::PartResults<T> {
 public:
  template <class Loop>
  Reduction(Loop& loop, Op op, T& variable) : detail::PartResults<T>(this), op_(op), variable_(variable) {
    this->needs_row_order = Op::kOrdered && detail::is_real<T>();
    loop.add(*this);
  }

  void reset(int first_part, int parts) {
    detail::PartResults<T>::reset(first_part, parts);
    if constexpr (Op::kIdempotent) {
      start_ = variable_;
    } else {
      start_ = detail::present_neutral<Op, T>();
    }
  }

  // The result of the strip's part so far.
  template <class StripType>
  T start(const StripType& strip) const {
    return this->slot(strip.part()).value.value_or(start_);
  }

  // LatestMin and LatestMax must be told each new value.
  template <class StripType>
  void note(const StripType& strip, const T& value) {
    auto& own = this->slot(strip.part());
    own.saw_term = true;
    if (detail::is_nan(value)) own.saw_nan = true;
  }

  void merge() {
    for (int part = 0; part < this->parts(); ++part) {
      const auto& own = this->slot(part);
      if (counts(own)) merge_into(variable_, own);
    }
  }

  void summarise(void* summary) const {
    T total = start_;
    bool has_total = false, saw_nan = false;
    for (int part = 0; part < this->parts(); ++part) {
      const Slot& own = this->slot(part);
      if (!counts(own)) continue;
      if (has_total) {
        merge_into(total, own);
      } else {
        total = *own.value;
      }
      has_total = true;
      saw_nan = saw_nan || own.saw_nan;
    }
    if (has_total) this->write_summary(total, saw_nan, summary);
  }

 private:
  using Slot = typename detail::PartResults<T>::Slot;

  bool counts(const Slot& own) const {
    // A variable that no row assigned keeps its value: even a flag other than 0 and 1, or a signalling NaN.
    return own.value && (Op::kResets ? own.saw_term : !detail::same_bits(*own.value, start_));
  }

  void merge_into(T& total, const Slot& own) const {
    if (own.saw_nan) {
      total = *own.value;
    } else {
      op_.merge(total, *own.value);
    }
  }

  Op op_;
  T& variable_;
  T start_{};
};

// A variable that rows assign before they read it, and that keeps the last value assigned.
template <class T>
class Last final : public detail::PartResults<T> {
 public:
  template <class Loop>
  Last(Loop& loop, T& variable) : detail::PartResults<T>(this), variable_(variable) {
    this->needs_row_order = this->is_last_value = true;
    loop.add(*this);
  }

  // No row reads this value, and the variable itself may still be uninitialised.
  template <class StripType>
  T start(const StripType& /*strip*/) const {
    if constexpr (std::is_default_constructible_v<T>) {
      return T();
    } else {
      return variable_;
    }
  }

  void merge() {
    for (int part = this->parts() - 1; part >= 0; --part) {
      if (const auto& value = this->slot(part).value) {
        variable_ = *value;
        return;
      }
    }
  }

  void summarise(void* summary) const {
    for (int part = 0; part < this->parts(); ++part) {
      if (const auto& value = this->slot(part).value) this->write_summary(*value, false, summary);
    }
  }

 private:
  T& variable_;
};

// An array into whose elements any row may combine.
template <class Op, class T>
class Scatter final : public QuartetScatter {
 public:
  // Maps an element of the array to the one that a part must update in its place.
  class Part {
   public:
    explicit Part(Address shift) : shift_(shift) {}
    template <class Value>
    Value& operator()(Value& element) const {
      return *detail::pointer_to<Value>(address_of(&element) + shift_);
    }

   private:
    Address shift_;
  };

  Scatter(const Scatter&) = delete;
  Scatter& operator=(const Scatter&) = delete;
  template <class Loop>
  Scatter(Loop& loop, Op /*op*/, int access_id, const T* array) : QuartetScatter() {
    loop.add(*this);
    access = access_id;
    base = address_of(array);
    element_size = sizeof(Element);
    // A buffer must show which of its elements were touched, by their no longer being neutral.
    if constexpr (Op::template kHasNeutral<T> && !Op::kResets && (!Op::kLogical || std::is_same_v<T, bool>)) {
      clear = clear_elements;
      combine = combine_elements;
    }
  }

  template <class StripType>
  Part start(const StripType& strip) const {
    return Part(buffers != nullptr ? buffers[strip.part()].shift : shift);
  }

 private:
  // Complex sums go by components, as a complex member of a struct need not lie at a multiple of its size.
  using Element = std::conditional_t<std::is_same_v<Op, Sum>, typename detail::RealPart<T>::Type, T>;

  static void clear_elements(void* buffer, std::size_t elements) {
    const auto neutral = detail::present_neutral<Op, Element>();
    for (std::size_t k = 0; k < elements; ++k) static_cast<Element*>(buffer)[k] = neutral;
  }

  static void combine_elements(void* target, const void* buffer, std::size_t elements) {
    const auto neutral = detail::present_neutral<Op, Element>();
    for (std::size_t k = 0; k < elements; ++k) {
      const Element& partial = static_cast<const Element*>(buffer)[k];
      if (!detail::same_bits(partial, neutral)) Op::merge(static_cast<Element*>(target)[k], partial);
    }
  }
};

}  // namespace quartet
