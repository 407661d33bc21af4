// One edge on each line: source, target and maybe a weight. SNAP and KONECT describe the graph in comments at
// the top, and a table may name its columns.
#include <algorithm>
#include <array>

#include "runtime/matrix/error.h"
#include "runtime/matrix/io/edges.h"
#include "runtime/matrix/io/readers.h"
#include "runtime/matrix/text.h"

namespace quartet::matrix {
namespace {

using Fields = std::vector<std::string_view>;

constexpr std::string_view kMarks = "#%";
constexpr std::size_t npos = std::string_view::npos;

// What the comments at the top say.
struct Declared {
  bool is_konect = false, is_undirected = false, is_bipartite = false;
  std::int64_t edges = 0, rows = 0, columns = 0;
};

// Where a line has its numbers.
struct Columns {
  char separator = ' ';
  std::size_t source = 0, target = 1, weight = 2;
  std::size_t type = npos;  // in which Gephi says whether an edge is directed
  std::size_t count = 0;
  bool are_named = false;
};

bool is_one_of(std::string_view word, std::string_view list) {
  const Fields words = split(list);
  return std::ranges::find(words, word) != words.end();
}

// Fields that are empty at the end of a line are a spreadsheet's padding.
void split_fields(std::string_view line, char separator, Fields& fields) {
  const auto is_separator = [&](char c) { return separator == ' ' ? is_blank(c) : c == separator; };
  const auto is_padding = [](char c) { return is_blank(c) || c == '"'; };
  fields.clear();
  for (auto next = line.begin(); next != line.end() && *next != '#'; next += next != line.end()) {
    auto begin = next;
    auto end = next = std::find_if(next, line.end(), is_separator);
    while (begin != end && is_padding(*begin)) ++begin;
    while (begin != end && is_padding(end[-1])) --end;
    if (begin != end || separator != ' ') fields.emplace_back(begin, end);
  }
  while (!fields.empty() && fields.back().empty()) fields.pop_back();
}

// The first counts, so that a decimal comma in a weight is never taken for one.
char separator_of(std::string_view line) {
  line = trim(line);
  const std::string_view rest = trim(line.substr(std::min(line.size(), line.find_first_of(" \t,;"))));
  return rest.starts_with(',') || rest.starts_with(';') ? rest.front() : ' ';
}

bool is_whole(std::string_view field) try {
  parse_whole(field, "vertex");
  return true;
} catch (const Error&) {
  return false;
}

// Two fields that may be vertices.
bool has_numbers(std::string_view line) {
  Fields fields;
  split_fields(line, separator_of(line), fields);
  return std::ranges::count_if(fields, is_whole) >= 2;
}

bool is_skipped(std::string_view line) {
  return is_comment(line, kMarks) || line.find_first_not_of(" \t,;") == npos;
}

// The first two lines that count. Either may be empty.
std::array<std::string_view, 2> first_lines(const Sample& sample) {
  std::array<std::string_view, 2> lines;
  for (const std::string_view line : sample.lines)
    if (lines[1].empty() && !is_skipped(line)) lines[!lines[0].empty()] = line;
  return lines;
}

Declared read_comments(const Sample& sample) {
  Declared declared{.is_konect = is_konect(sample)};
  std::int64_t number = 0;
  for (const std::string_view comment : sample.comments(kMarks)) try {
      ++number;
      const std::string text = lower_case(comment);
      const Fields words = split(text, "#%: \t");
      if (words.size() < 2) continue;
      if (declared.is_konect && number == 1) {
        declared.is_undirected = words[0] == "sym";
        declared.is_bipartite = words[0] == "bip";
      } else if (declared.is_konect && number == 2 && words.size() == 3 && is_digits(words[0])) {
        declared.edges = parse_count(words[0], "edges");
        declared.rows = parse_count(words[1], "vertices");
        declared.columns = parse_count(words[2], "vertices");
      } else if (words[0] == "undirected" && words[1] == "graph") {
        declared.is_undirected = true;
      } else if (words.size() == 4 && words[0] == "nodes" && words[2] == "edges" && is_digits(words[3])) {
        declared.edges = parse_count(words[3], "edges");
      }
    } catch (const Error& error) {
      throw Error(error.what(), number);
    }
  return declared;
}

void name_columns(std::string_view line, Columns& columns) {
  Fields names;
  split_fields(line, columns.separator == ' ' && line.find('\t') != npos ? '\t' : columns.separator, names);
  const auto find = [&](std::string_view list) {
    const auto found =
        std::ranges::find_if(names, [&](std::string_view name) { return is_one_of(lower_case(name), list); });
    return found == names.end() ? npos : static_cast<std::size_t>(found - names.begin());
  };
  columns.are_named = true;
  columns.count = names.size();
  columns.source = find("source src from row i u");
  columns.target = find("target dst dest destination to col column j v");
  columns.weight = find("weight value val data w");
  columns.type = find("type");
  // An empty name is that of pandas' row numbers.
  const std::size_t first = !names.empty() && names.front().empty(), named = names.size() - first;
  if (columns.source == npos && columns.target == npos &&
      (columns.weight == npos || columns.weight == first + 2)) {
    columns.source = first;
    columns.target = first + 1;
  }
  if (columns.weight == npos && named == 3 && std::max(columns.source, columns.target) == first + 1)
    columns.weight = first + 2;
  if (named == 2 && columns.weight == npos && (columns.source == first || columns.target == first + 1)) {
    columns.source = first;
    columns.target = first + 1;
  }
  if (std::max(columns.source, columns.target) >= names.size() || (named > 2 && columns.weight == npos))
    throw Error("the columns " + quote(line) +
                " are ambiguous: name them source, target and, if there are more, weight");
}

int parse_vertex(std::string_view field) {
  const std::int64_t vertex = parse_whole(field, "vertex");
  if (vertex < 0 || vertex >= kMaxCount)
    throw Error("vertex " + quote(field) + " is out of range: number the vertices from 0 or 1");
  return static_cast<int>(vertex);
}

Entry parse_edge(const Fields& fields, const Columns& columns, const Declared& declared) {
  if (fields.size() > 2 && fields[2].starts_with('{'))
    throw Error(
        "the edge has NetworkX attributes: save the graph by write_weighted_edgelist, or with data=False");
  // KONECT's fourth number is a time, and it may leave out a weight of 1.
  const std::size_t fewest = declared.is_konect ? 2 : columns.count,
                    most = declared.is_konect ? 4 : columns.count;
  if (fields.size() < fewest || fields.size() > most)
    throw Error("expected " + std::to_string(fields.size() < fewest ? fewest : most) + " fields, but found " +
                std::to_string(fields.size()));
  if (fields.size() > 3 && !columns.are_named && !declared.is_konect)
    throw Error("an edge is a source, a target and maybe a weight, but the line has " +
                std::to_string(fields.size()) + " fields: put their names on a line above");
  return {parse_vertex(fields[columns.source]), parse_vertex(fields[columns.target]),
          columns.weight < fields.size() ? parse_real(fields[columns.weight], "weight") : 1};
}

void note_type(std::string_view field, bool is_first, Declared& declared) {
  const std::string type = lower_case(field);
  if (!is_one_of(type, "directed undirected")) return;
  if (is_first) declared.is_undirected = type == "undirected";
  if (declared.is_undirected != (type == "undirected"))
    throw Error("some edges are directed and others undirected: list both directions of the undirected ones");
}

// The smallest and largest vertices, as they are written.
struct Span {
  int least = kMaxCount, last_row = -1, last_column = -1;

  void add(const Entry& edge) {
    least = std::min({least, edge.row, edge.column});
    last_row = std::max(last_row, edge.row);
    last_column = std::max(last_column, edge.column);
  }
};

// As it is in Matrix Market without its banner, in METIS, and in many a course's files.
bool may_be_size(const Entry& first, std::size_t fields, const Span& span, std::int64_t others) {
  if (others == 0) return false;
  if (fields == 3 && first.value == static_cast<double>(others) && first.row == span.last_row &&
      first.column == span.last_column)
    return true;
  return first.row == span.last_row && first.row >= span.last_column &&
         (first.column == others || first.row == others);
}

Header settle_vertices(Edges& edges, const Span& span, const Declared& declared) {
  const int base = span.least == 0 ? 0 : 1;
  for (Piece& piece : edges.pieces()) {
    for (Entry& edge : piece) {
      edge.row -= base;
      edge.column -= base;
      // KONECT lists an edge once, so the reverse of one is a parallel edge.
      if (declared.is_konect && declared.is_undirected && edge.row < edge.column)
        std::swap(edge.row, edge.column);
    }
  }
  Header header;
  header.rows = std::max<std::int64_t>(declared.rows, span.last_row + 1 - base);
  header.columns = std::max<std::int64_t>(declared.columns, span.last_column + 1 - base);
  if (!declared.is_bipartite) header.rows = header.columns = std::max(header.rows, header.columns);
  if (declared.is_undirected) header.symmetry = Symmetry::symmetric;
  return header;
}

}  // namespace

bool is_konect(const Sample& sample) {
  if (sample.lines.empty() || !is_comment(sample.lines.front(), "%")) return false;
  const Fields words = split(sample.lines.front(), "% \t");
  return words.size() == 2 && is_one_of(words[0], "sym asym bip");
}

bool is_edge_list(const Sample& sample) { return std::ranges::any_of(first_lines(sample), has_numbers); }

Listing read_edge_list(const Reading& reading) {
  TextFile& file = reading.text;
  const Sample sample(reading.bytes);
  Declared declared = read_comments(sample);
  const auto [first, second] = first_lines(sample);
  const bool has_names = !has_numbers(first);
  Columns columns{.separator = separator_of(has_names ? second : first)};

  Edges edges;
  Span span;
  Fields fields;
  while (const std::optional<std::string_view> line = file.next_line()) {
    if (is_skipped(*line)) continue;
    if (has_names && !columns.are_named) {
      name_columns(*line, columns);
      continue;
    }
    split_fields(*line, columns.separator, fields);
    if (columns.count == 0) columns.count = fields.size();
    const Entry edge = parse_edge(fields, columns, declared);
    if (columns.type < fields.size()) note_type(fields[columns.type], edges.size() == 0, declared);
    span.add(edge);
    edges.add(edge, file.line());
  }
  if (edges.size() < declared.edges) refuse_early_end(declared.edges, "edges", edges.size());
  if (!has_names && !declared.is_konect && declared.edges == 0 && edges.size() > 0 &&
      may_be_size(edges.pieces()[0][0], columns.count, span, edges.size() - 1))
    throw Error(
        "this line may be an edge or the size: put above it either a Matrix Market banner or the names of "
        "the "
        "columns, such as 'source target', or name a METIS file NAME.graph",
        edges.line_of(0));
  const Header header = settle_vertices(edges, span, declared);
  return std::move(edges).finish(header, reading.window);
}

}  // namespace quartet::matrix
