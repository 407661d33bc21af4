// Chooses and applies the Coding of a matrix's values. Values are equal only if their bits are.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <type_traits>
#include <vector>

#include "quartet/layouts/flat.h"
#include "runtime/formats/format.h"

namespace quartet::formats {

template <class T>
bool have_same_bits(const T* left, const T* right, std::size_t count) {
  return std::memcmp(left, right, count * sizeof(T)) == 0;
}

// As integers, so that comparing them needs no call.
template <class T>
auto bits_of(T value) {
  if constexpr (simd::kIsComplex<T>) {
    return std::pair(bits_of(value.real()), bits_of(value.imag()));
  } else {
    return std::bit_cast<std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>>(value);
  }
}

// Numbers up to 256 distinct reals in the order of their arrival.
template <class T>
class ValueTable {
 public:
  static constexpr std::size_t kCapacity = 256;

  // False if the value is new and the table is full.
  bool insert(T value) {
    Slot& slot = slots_[find(value)];
    if (slot.used) return true;
    if (values_.size() == kCapacity) return false;
    slot = {bits_of(value), static_cast<std::uint8_t>(values_.size()), true};
    values_.push_back(value);
    return true;
  }

  // The value must have been inserted.
  std::uint8_t code(T value) const { return slots_[find(value)].code; }

  std::span<const T> values() const { return values_; }

 private:
  struct Slot {
    decltype(bits_of(T())) bits;
    std::uint8_t code;
    bool used;
  };
  // Mostly empty, so that nearly every search ends at its first slot.
  static constexpr std::size_t kSlots = 8 * kCapacity;

  std::size_t find(T value) const {
    constexpr std::uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
    const std::uint64_t bits = bits_of(value);
    std::size_t at = (bits ^ (bits >> 32)) * kGoldenRatio / (UINT64_MAX / kSlots + 1);
    while (slots_[at].used && slots_[at].bits != bits) at = (at + 1) % kSlots;
    return at;
  }

  std::array<Slot, kSlots> slots_{};
  std::vector<T> values_;
};

struct ValueCoding {
  Coding coding = Coding::whole;
  std::vector<std::byte> table = {};  // of scalars
};

// The coding that a kernel reads fastest. Complex values are absent or whole. A real matrix without values
// gets the one that changes no term, which costs nothing and saves a kernel.
ValueCoding choose_coding(const MatrixView& matrix, const Team& team);

// The bytes that choose_coding() would store for each entry, judged from a sample.
std::size_t forecast_value_bytes(const MatrixView& matrix);

// Calls `visit(encode)`, where `encode(value)` is what to store, unless the coding stores nothing.
template <class T, class Visitor>
void visit_encoder(const ValueCoding& values, const Visitor& visit) {
  if (values.coding == Coding::whole) return visit([](T value) { return value; });
  if constexpr (std::is_same_v<T, double>) {
    if (values.coding == Coding::single) return visit([](T value) { return static_cast<float>(value); });
  }
  if constexpr (!simd::kIsComplex<T>) {
    if (values.coding == Coding::table) {
      ValueTable<T> table;
      for (const T value :
           std::span(reinterpret_cast<const T*>(values.table.data()), values.table.size() / sizeof(T)))
        table.insert(value);
      visit([&table](T value) { return table.code(value); });
    }
  }
}

}  // namespace quartet::formats
