// y = A x: translated code beside every peer, as speed-ups over the fastest peer.
#include <algorithm>
#include <array>
#include <iostream>
#include <map>

#include "runtime/formats/regu2d/regu2d.h"
#include "testsuite/benchmarks/product.h"
#include "testsuite/benchmarks/suites.h"
#include "testsuite/benchmarks/table.h"

namespace quartet::bench {
namespace {

constexpr std::array kTranslated = {"unheld", "auto", "dag", "regu2d"};

// A peer enters twice under one name where it can use symmetry.
std::vector<Contender> peer_contenders(Product& product) {
  std::vector<Contender> contenders;
  for (const Peer& peer : peers()) {
    const auto add = [&](const Matrix& matrix, bool is_triangle) {
      contenders.push_back({peer.name, [&matrix, &product, peer, is_triangle](const Use& use) {
                              peer.enter(matrix, is_triangle, product.x.data(), product.y.data(), use);
                            }});
    };
    add(product.a, false);
    if (peer.takes_triangle && product.lower_triangle) add(*product.lower_triangle, true);
  }
  return contenders;
}

std::map<std::string, Timing> fastest_by_name(const std::vector<Timing>& timings) {
  std::map<std::string, Timing> fastest;
  for (const Timing& timing : timings) {
    Timing& known = fastest.try_emplace(timing.name, timing).first->second;
    if (timing.run_seconds < known.run_seconds) known = timing;
  }
  return fastest;
}

double regu2d_bytes(const Matrix& a) {
  const std::vector<std::int64_t> offsets(a.row.begin(), a.row.end());
  const std::span columns(reinterpret_cast<const std::uint32_t*>(a.col.data()), a.col.size());
  const auto packed =
      formats::regu2d::format().pack({a.rows, a.columns, offsets, columns, a.val.data()}, openmp_team());
  return static_cast<double>(packed->bytes());
}

std::vector<double> measure(Product& product) {
  std::vector<Contender> contenders = peer_contenders(product);
  contenders.insert(contenders.end(),
                    {unheld(product), held_in_auto(product), held_in_dag(product), held_in_regu2d(product)});
  const auto timings = fastest_by_name(race(contenders, product.verifier()));
  const auto seconds = [&](const Peer& peer) { return timings.at(peer.name).run_seconds; };
  const double best = seconds(std::ranges::min(peers(), {}, seconds));

  const double entries = product.a.entries();
  std::vector<double> row = {entries / 1e6, best * 1e3};
  for (const Peer& peer : peers()) row.push_back(best / seconds(peer));
  for (const char* name : kTranslated) row.push_back(best / timings.at(name).run_seconds);
  const Timing& regu2d = timings.at("regu2d");
  const double bytes = regu2d_bytes(product.a);
  const auto vector_bytes = static_cast<double>((product.x.size() + product.y.size()) * sizeof(double));
  row.insert(row.end(), {regu2d.set_up_seconds / seconds(peers().front()), bytes / entries,
                         (bytes + vector_bytes) / regu2d.run_seconds / 1e9});
  return row;
}

}  // namespace

void compare_products(const Inputs& inputs) {
  std::cout << "Speed relative to the fastest peer. The last three columns are regu2d's: its set-up in "
               "OpenMP products,\n"
               "its bytes for each entry, and the size of its copy and the vectors over its time.\n\n";
  std::vector<Column> columns = {{"M entries", 2, false}, {"Peer ms", 3, false}};
  for (const Peer& peer : peers()) columns.push_back({peer.name});
  for (const char* name : kTranslated) columns.push_back({name});
  columns.insert(columns.end(), {{"Set-up", 0}, {"Bytes", 1}, {"GB/s", 0, false}});
  Table table("Matrix", columns);
  for (const std::string& input : inputs) {
    Product product(load_matrix(input));
    table.add_row(label_of(input), measure(product));
  }
  table.add_geometric_means();
}

}  // namespace quartet::bench
