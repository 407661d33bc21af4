// METIS and Chaco graphs. After "VERTICES EDGES [FORMAT [WEIGHTS]]", each vertex has a line that lists its
// neighbours, so each edge is listed at both ends.
#include <algorithm>

#include "runtime/matrix/error.h"
#include "runtime/matrix/io/edges.h"
#include "runtime/matrix/io/readers.h"
#include "runtime/matrix/text.h"

namespace quartet::matrix {
namespace {

using Words = std::vector<std::string_view>;

constexpr std::size_t kFormatDigits = 3;

struct Graph {
  Header header;
  std::size_t vertex_numbers = 0;  // its size and its weights, which come before its neighbours
};

// Its digits say whether there are vertex sizes, vertex weights and edge weights.
bool is_format(std::string_view word) {
  return word.size() <= kFormatDigits && word.find_first_not_of("01") == std::string_view::npos;
}

bool is_header(const Words& words) {
  return words.size() >= 2 && words.size() <= 4 && std::ranges::all_of(words, is_digits) &&
         (words.size() == 2 || is_format(words[2]));
}

Graph parse_header(const Words& words) {
  if (!is_header(words))
    throw Error("expected 'VERTICES EDGES [FORMAT [WEIGHTS]]', with a format such as 011");
  std::string format(words.size() > 2 ? words[2] : "");
  format.insert(0, kFormatDigits - format.size(), '0');
  Graph graph;
  graph.header.rows = graph.header.columns = parse_count(words[0], "vertices");
  graph.header.entries = 2 * parse_count(words[1], "edges");
  check_count(static_cast<double>(graph.header.entries), "entries");
  graph.header.field = format[2] == '1' ? Field::real : Field::pattern;
  const std::int64_t weights = words.size() > 3 ? parse_count(words[3], "vertex weights") : 1;
  graph.vertex_numbers = (format[0] == '1') + (format[1] == '1' ? std::max<std::int64_t>(weights, 1) : 0);
  return graph;
}

// A blank line is a vertex with no neighbours.
std::optional<Words> next_words(TextFile& file) {
  while (const std::optional<std::string_view> line = file.next_line())
    if (!is_comment(*line, "%")) return split(*line);
  return std::nullopt;
}

void add_neighbours(const Graph& graph, int vertex, const Words& words, std::int64_t line, Edges& edges) {
  const std::size_t step = graph.header.field == Field::pattern ? 1 : 2;
  if (words.size() < graph.vertex_numbers) throw Error("the vertex's size or weight is missing");
  if ((words.size() - graph.vertex_numbers) % step != 0) throw Error("an edge's weight is missing");
  for (std::size_t k = 0; k < graph.vertex_numbers; ++k) parse_real(words[k], "vertex's size or weight");
  for (std::size_t k = graph.vertex_numbers; k < words.size(); k += step)
    edges.add({vertex, parse_index(words[k], graph.header.rows, "vertex"),
               step == 2 ? parse_real(words[k + 1], "weight") : 1},
              line);
}

}  // namespace

// Without a telling name, it takes lines that no edge list would have.
bool is_metis(const Sample& sample) {
  if (sample.has_suffix(".graph") || sample.has_suffix(".metis") || sample.has_suffix(".mgraph")) return true;
  const std::span<const std::string_view> body = sample.body("%");
  const Words header = split(body.empty() ? "" : body.front());
  if (!is_header(header) || is_konect(sample)) return false;
  const auto is_longer = [&](std::string_view line) {
    const Words words = split(line);
    return words.size() > 3 && std::ranges::all_of(words, is_digits) && words.size() != header.size();
  };
  const auto is_shorter = [](std::string_view line) { return is_digits(trim(line)); };
  const auto is_no_edge = [&](std::string_view line) { return is_longer(line) || is_shorter(line); };
  // One such line is more likely a mistake in an edge list.
  return std::ranges::count_if(body, is_no_edge) > 1;
}

Listing read_metis(const Reading& reading) {
  TextFile& file = reading.text;
  std::optional<Words> words = next_words(file);
  while (words && words->empty()) words = next_words(file);
  const std::int64_t header_line = file.line();
  const Graph graph = parse_header(words.value_or(Words()));
  const Header& header = graph.header;

  Edges edges;
  for (int vertex = 0; vertex < header.rows; ++vertex) {
    if (!(words = next_words(file))) refuse_early_end(header.rows, "vertices", vertex);
    add_neighbours(graph, vertex, *words, file.line(), edges);
  }
  while ((words = next_words(file)))
    if (!words->empty()) throw Error("more vertices than the " + std::to_string(header.rows) + " declared");
  if (const std::optional<std::int64_t> lone = find_unmirrored(edges.pieces()))
    throw Error("an edge of this vertex is not listed alike at its other end", edges.line_of(*lone));
  if (edges.size() != header.entries)
    throw Error(std::to_string(header.entries / 2) + " edges are declared, so " +
                    std::to_string(header.entries) + " neighbours must be listed, not " +
                    std::to_string(edges.size()),
                header_line);
  return std::move(edges).finish(header, reading.window);
}

}  // namespace quartet::matrix
