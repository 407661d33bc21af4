// Matrices with no locality.
#include <cmath>
#include <numeric>

#include "runtime/matrix/assemble.h"
#include "runtime/matrix/generators/generators.h"
#include "runtime/matrix/generators/random.h"

namespace quartet::matrix {
namespace {

constexpr double kDefaultDegree = 16;
constexpr int kMaxDegree = 1'000'000;
// Each piece has a random stream of its own, so this is part of what a seed means.
constexpr std::int64_t kPieceEdges = 1 << 16;

// Graph500's chances for the four quadrants (0.57, 0.19, 0.19, 0.05), as running totals of a 16-bit draw.
constexpr int kDrawBits = 16;
constexpr unsigned kTopLeftEnd = 57 * (1 << kDrawBits) / 100;
constexpr unsigned kTopRightEnd = 76 * (1 << kDrawBits) / 100;
constexpr unsigned kBottomLeftEnd = 95 * (1 << kDrawBits) / 100;

Entry rmat_edge(int scale, Random& random) {
  Entry edge{0, 0, 1};
  std::uint64_t bits = 0;
  for (int level = 0; level < scale; ++level, bits >>= kDrawBits) {
    if (level % (64 / kDrawBits) == 0) bits = random.bits();
    const auto draw = static_cast<std::uint16_t>(bits);
    const int quadrant = (draw >= kTopLeftEnd) + (draw >= kTopRightEnd) + (draw >= kBottomLeftEnd);
    edge.row = 2 * edge.row + (quadrant >> 1);
    edge.column = 2 * edge.column + (quadrant & 1);
  }
  return edge;
}

std::vector<int> shuffled(int count, Random random) {
  std::vector<int> order(count);
  std::iota(order.begin(), order.end(), 0);
  for (int k = count - 1; k > 0; --k) std::swap(order[k], order[random.bits() % (k + 1)]);
  return order;
}

std::vector<Piece> rmat_edges(const Spec& spec, std::int64_t edges, const Random& random, const Team& team) {
  const int scale = spec.size();
  const detail::Range own = spec.destination().window.of(1 << scale);
  const bool symmetric = spec.flag("symmetric");
  const std::vector<int> label = shuffled(1 << scale, random);
  std::vector<Piece> pieces((edges + kPieceEdges - 1) / kPieceEdges);
  try_each(team, std::ssize(pieces), [&](std::int64_t piece) {
    Random stream = random.fork(piece);
    pieces[piece].resize(std::min(kPieceEdges, edges - piece * kPieceEdges));
    for (Entry& edge : pieces[piece]) edge = rmat_edge(scale, stream);
    for (Entry& edge : pieces[piece]) edge = {label[edge.row], label[edge.column], 1};
    std::erase_if(pieces[piece], [&](const Entry& edge) { return !reaches(edge, own, symmetric); });
    pieces[piece].shrink_to_fit();
  });
  return pieces;
}

}  // namespace

void rmat(const Spec& spec, const Team& team) {
  const int scale = spec.size();
  const bool weighted = spec.flag("weighted");
  const bool symmetric = spec.flag("symmetric");
  const double entries = std::ldexp(spec.real("degree", kDefaultDegree, kMaxDegree), scale);
  check_count(std::ldexp(1, scale), "rows");
  check_count(entries, "entries");

  const int vertices = 1 << scale;
  const Random random(spec.seed());
  const auto edges = static_cast<std::int64_t>(symmetric ? entries / 2 : entries);
  Arrays drawn;
  assemble(vertices, vertices, rmat_edges(spec, edges, random, team), symmetric ? Mirror::same : Mirror::none,
           team, Destination(drawn, spec.destination().window));
  const long first_row = spec.destination().window.of(vertices).first;
  build_rows(vertices, vertices, spec.destination(), team, [&](int row, const auto& emit) {
    const int begin = drawn.row[row - first_row];
    for (int j = begin; j < drawn.row[row - first_row + 1]; ++j) {
      const int column = drawn.col[j];
      const bool repeated = j > begin && column == drawn.col[j - 1];
      if (!repeated) emit(column, weighted ? random.weight(row, column, symmetric) : 1);
    }
  });
}

void uniform_random(const Spec& spec, const Team& team) {
  const int rows = spec.size();
  const int columns = spec.whole("columns", rows);
  const double density = spec.real("density", std::min(1.0, kDefaultDegree / columns), 1);
  check_count(density * rows * columns, "entries");
  const Random random(spec.seed());
  const double log_of_miss = std::log1p(-density);
  build_rows(rows, columns, spec.destination(), team, [&](int row, const auto& emit) {
    // The gaps between entries are geometric, so the work does not grow with the empty positions.
    Random stream = random.fork(row);
    const auto gap = [&] { return std::floor(std::log(1 - stream.uniform()) / log_of_miss); };
    double column = gap();
    while (column < columns) {
      emit(static_cast<int>(column), 0.5 + stream.uniform());
      column += 1 + gap();
    }
  });
}

}  // namespace quartet::matrix
