#include "runtime/formats/hicamp/hicamp.h"

#include <algorithm>

#include "runtime/formats/cost_model.h"
#include "runtime/formats/hicamp/encoding.h"
#include "runtime/support/parts.h"

namespace quartet::formats {
namespace hicamp {
namespace {

// Taller strips need a smaller index, and share out less evenly among threads.
std::int64_t strip_height(const MatrixView& matrix, const Team& team) {
  constexpr std::int64_t kStripsForEachThread = 16;
  const auto height = std::bit_floor<std::uint64_t>(matrix.rows / (kStripsForEachThread * team.threads()));
  return static_cast<std::int64_t>(std::clamp<std::uint64_t>(height, 32, 4096));
}

class PackedMatrix final : public Packed {
 public:
  PackedMatrix(std::shared_ptr<Store> store, Scheme scheme, const MatrixView& matrix, const Team& team)
      : store_(std::move(store)), scalar_(matrix.scalar), semiring_(matrix.semiring) {
    partition_ = aligned_partition(matrix.offsets, strip_height(matrix, team), team.threads());
    encoding_ = scheme >= Scheme::hcsr ? encode_lists(scheme, *store_, matrix, partition_)
                                       : encode_cells(scheme, *store_, matrix, partition_, team);
  }

  void multiply(std::int64_t strip, const void* source, void* results) const override {
    const std::int64_t first_row = strip_rows()[strip];
    Accumulator accumulator =
        start_strip(scalar_, semiring_, source, results, first_row, strip_rows()[strip + 1] - first_row);
    encoding_->decode(strip, accumulator);
  }

  void flatten(FlatCopy& flat) const override {
    Arrays arrays = {};
    arrays.lines = flat.add(store_->words());
    arrays.degree_bits = store_->degree_bits();
    encoding_->flatten(flat, arrays);
    flat.add_strips(arrays, part_strips().back());
  }

  std::size_t bytes() const override { return store_->bytes() + encoding_->index_bytes(); }

 private:
  bool take_values(const MatrixView& matrix, const Team& /*team*/) override {
    return encoding_->refresh(matrix);
  }

  std::shared_ptr<Store> store_;
  Scalar scalar_;
  Semiring semiring_;
  std::unique_ptr<Encoding> encoding_;
};

template <Scheme kScheme>
std::unique_ptr<Packed> pack(const MatrixView& matrix, const Team& team) {
  return pack_into(std::make_shared<Store>(kDefaultDegree), kScheme, matrix, team);
}

}  // namespace

const Format& format(Scheme scheme) {
  constexpr std::array kNames = {"rma", "qts", "nzd", "hcsr", "hcoo"};
  return *find_format(kNames[static_cast<std::size_t>(scheme)]);
}

std::unique_ptr<Packed> pack_into(std::shared_ptr<Store> store, Scheme scheme, const MatrixView& matrix,
                                  const Team& team) {
  return std::make_unique<PackedMatrix>(std::move(store), scheme, matrix, team);
}

std::vector<Footprint> measure_footprints(const MatrixView& matrix, const Team& team,
                                          std::span<const int> degrees) {
  // One thread fills each store, and a store may be several times the size of the matrix.
  constexpr int kStoresAtOnce = 4;
  std::vector<Footprint> footprints(kSchemes.size() * degrees.size());
  try_each(team.at_most(kStoresAtOnce), std::ssize(footprints), [&](std::size_t k) {
    const Scheme scheme = kSchemes[k / degrees.size()];
    const auto store = std::make_shared<Store>(degrees[k % degrees.size()]);
    const PackedMatrix packed(store, scheme, matrix, Team());
    footprints[k] = {format(scheme).name, store->degree(), store->line_bytes(), packed.bytes()};
  });
  return footprints;
}

}  // namespace hicamp

// Walking a tree at best draws level with CSR, so `auto` need not look at the matrix.
Format rma_format() { return {hicamp::pack<hicamp::Scheme::rma>, unpromising_cost}; }
Format qts_format() { return {hicamp::pack<hicamp::Scheme::qts>, unpromising_cost}; }
Format nzd_format() { return {hicamp::pack<hicamp::Scheme::nzd>, unpromising_cost}; }
Format hcsr_format() { return {hicamp::pack<hicamp::Scheme::hcsr>, unpromising_cost}; }
Format hcoo_format() { return {hicamp::pack<hicamp::Scheme::hcoo>, unpromising_cost}; }

}  // namespace quartet::formats
