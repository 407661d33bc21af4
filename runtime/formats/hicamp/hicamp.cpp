#include "runtime/formats/hicamp/hicamp.h"

#include <algorithm>

#include "runtime/formats/cost_model.h"
#include "runtime/formats/hicamp/compressed.h"
#include "runtime/formats/hicamp/dense.h"
#include "runtime/simd/semiring.h"
#include "runtime/support/parts.h"

namespace quartet::formats::hicamp {
namespace {

// Taller strips need a smaller index, and share out less evenly among threads.
std::int64_t strip_height(const MatrixView& matrix, const Team& team) {
  constexpr std::int64_t kStripsForEachThread = 16;
  const auto height = std::bit_floor<std::uint64_t>(matrix.rows / (kStripsForEachThread * team.threads()));
  return static_cast<std::int64_t>(std::clamp<std::uint64_t>(height, 32, 4096));
}

std::unique_ptr<Encoding> encode(Scheme scheme, Store& store, const MatrixView& matrix, const Cuts& cuts,
                                 const Team& team) {
  if (scheme == Scheme::rma) return encode_rma(store, matrix, cuts, team);
  if (scheme == Scheme::qts) return encode_qts(store, matrix, cuts, team);
  if (scheme == Scheme::nzd) return encode_nzd(store, matrix, cuts, team);
  return scheme == Scheme::hcsr ? encode_hcsr(store, matrix, cuts) : encode_hcoo(store, matrix, cuts);
}

class PackedMatrix final : public CutMatrix {
 public:
  PackedMatrix(std::shared_ptr<Store> store, Scheme scheme, const MatrixView& matrix, const Team& team)
      : CutMatrix(aligned_cuts(matrix.offsets, strip_height(matrix, team), team.threads())),
        store_(std::move(store)),
        scalar_(matrix.scalar),
        semiring_(matrix.semiring),
        encoding_(encode(scheme, *store_, matrix, cuts_, team)) {}

  void multiply(std::int64_t strip, const void* source, void* results) const override {
    const std::int64_t first_row = cuts_.strip_rows[strip];
    Accumulator accumulator =
        start_strip(scalar_, semiring_, source, results, first_row, cuts_.strip_rows[strip + 1] - first_row);
    encoding_->decode(strip, accumulator);
  }

  bool refresh(const MatrixView& matrix, const Team& /*team*/) override {
    try {
      return encoding_->refresh(matrix);
    } catch (const std::bad_alloc&) {
      return false;
    }
  }

  std::size_t bytes() const override { return store_->bytes() + encoding_->index_bytes(); }

 private:
  std::shared_ptr<Store> store_;
  Scalar scalar_;
  Semiring semiring_;
  std::unique_ptr<Encoding> encoding_;
};

// Walking a tree at best draws level with CSR, so `auto` need not look at the matrix.
Cost estimate(const MatrixView& matrix, int /*threads*/) { return unpromising_cost(matrix); }

template <Scheme kScheme>
std::unique_ptr<Packed> pack(const MatrixView& matrix, const Team& team) {
  return pack_into(std::make_shared<Store>(kDefaultDegree), kScheme, matrix, team);
}

}  // namespace

Format format(Scheme scheme) {
  constexpr std::array<Format, kSchemes.size()> kFormats = {{
      {"rma", simd::is_defined, estimate, pack<Scheme::rma>},
      {"qts", simd::is_defined, estimate, pack<Scheme::qts>},
      {"nzd", simd::is_defined, estimate, pack<Scheme::nzd>},
      {"hcsr", simd::is_defined, estimate, pack<Scheme::hcsr>},
      {"hcoo", simd::is_defined, estimate, pack<Scheme::hcoo>},
  }};
  return kFormats[static_cast<std::size_t>(scheme)];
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

}  // namespace quartet::formats::hicamp
