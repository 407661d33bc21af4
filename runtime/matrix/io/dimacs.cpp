// The graphs of the DIMACS challenges. After comments, "p PROBLEM VERTICES EDGES" is followed by directed
// arcs, "a FROM TO WEIGHT", or by undirected edges, "e FROM TO".
#include "runtime/matrix/error.h"
#include "runtime/matrix/io/edges.h"
#include "runtime/matrix/io/readers.h"
#include "runtime/matrix/text.h"

namespace quartet::matrix {
namespace {

using Words = std::vector<std::string_view>;

// Empty at the end of the file.
Words next_words(TextFile& file) {
  while (const std::optional<std::string_view> line = file.next_line())
    if (!is_blank_or_comment(*line, "c")) return split(*line);
  return {};
}

Header parse_problem(const Words& words) {
  Header header;
  const std::string_view problem = words.size() > 1 ? words[1] : "";
  if (problem == "edge" || problem == "edges" || problem == "col")
    header.symmetry = Symmetry::symmetric;
  else if (problem != "sp" && problem != "max" && problem != "asn")
    throw Error(
        "the DIMACS problem " + quote(problem) +
        " is not read, only sp, max, asn, edge and col: write the entries that you want as an edge list");
  if (words.size() != 4) throw Error("expected 'p PROBLEM VERTICES EDGES'");
  header.rows = header.columns = parse_count(words[2], "vertices");
  header.entries = parse_count(words[3], "edges");
  check_header(header);
  return header;
}

}  // namespace

bool is_dimacs(const Sample& sample) {
  const Words words = split(sample.body("c").empty() ? "" : sample.body("c").front());
  return words.size() > 2 && words.front() == "p" && is_digits(words.back());
}

Listing read_dimacs(const Reading& reading) {
  TextFile& file = reading.text;
  const Header header = parse_problem(next_words(file));
  const std::string letter = header.symmetry == Symmetry::general ? "a" : "e";
  Edges edges;
  std::size_t width = 0;
  for (Words words; !(words = next_words(file)).empty();) {
    if (words[0] == "n") continue;  // a source, a sink or a vertex's weight
    if (edges.size() == 0) width = words.size() > 3 || letter == "a" ? 4 : 3;
    if (words[0] != letter || words.size() != width)
      throw Error("expected '" + letter + " FROM TO" + (width == 4 ? " WEIGHT'" : "'"));
    if (edges.size() == header.entries)
      throw Error("more edges than the " + std::to_string(header.entries) + " declared");
    edges.add({parse_index(words[1], header.rows, "vertex"), parse_index(words[2], header.rows, "vertex"),
               width == 4 ? parse_real(words[3], "weight") : 1},
              file.line());
  }
  if (edges.size() < header.entries) refuse_early_end(header.entries, "edges", edges.size());
  return std::move(edges).finish(header, reading.window);
}

}  // namespace quartet::matrix
