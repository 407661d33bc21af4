#include "runtime/matrix/io/binary_array.h"

#include "runtime/matrix/error.h"

namespace quartet::matrix {
namespace {

std::uint64_t bits_of(const BinaryArray& array, std::int64_t k, int width) {
  std::uint64_t bits = 0;
  for (int byte = 0; byte < width; ++byte) {
    const int place = array.order == std::endian::big ? byte : width - 1 - byte;
    bits = bits << 8 | static_cast<unsigned char>(array.bytes[k * width + place]);
  }
  return bits;
}

double floating(const BinaryArray& array, std::int64_t k, int width) {
  const std::uint64_t bits = bits_of(array, k, width);
  return width == 8 ? std::bit_cast<double>(bits) : std::bit_cast<float>(static_cast<std::uint32_t>(bits));
}

}  // namespace

bool BinaryArray::is_supported() const {
  if (kind == Kind::real) return width == 4 || width == 8;
  if (kind == Kind::complex) return width == 8 || width == 16;
  return (is_whole() || kind == Kind::boolean) && (width == 1 || width == 2 || width == 4 || width == 8);
}

std::int64_t BinaryArray::whole(std::int64_t k) const {
  const std::uint64_t bits = bits_of(*this, k, width);
  if (kind != Kind::integer) return static_cast<std::int64_t>(std::min<std::uint64_t>(bits, INT64_MAX));
  const int unused = 64 - 8 * width;
  return static_cast<std::int64_t>(bits << unused) >> unused;
}

double BinaryArray::real(std::int64_t k) const {
  if (kind == Kind::complex) return floating(*this, 2 * k, width / 2);
  if (kind == Kind::real) return floating(*this, k, width);
  return kind == Kind::integer ? static_cast<double>(whole(k))
                               : static_cast<double>(bits_of(*this, k, width));
}

std::optional<double> BinaryArray::imaginary(std::int64_t k) const {
  return kind == Kind::complex ? std::optional(floating(*this, 2 * k + 1, width / 2)) : std::nullopt;
}

int BinaryArray::index(std::int64_t k, std::int64_t end) const {
  const std::int64_t value = whole(k);
  if (value >= 0 && value < end) return static_cast<int>(value);
  throw Error(name + "[" + std::to_string(k) + "] is " + std::to_string(value) +
              ", but must be at least 0 and less than " + std::to_string(end));
}

}  // namespace quartet::matrix
