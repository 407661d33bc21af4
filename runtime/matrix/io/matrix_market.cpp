// Threads take turns to read a block of lines, and parse it while the next thread reads or decompresses.
#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <charconv>
#include <cmath>
#include <map>
#include <mutex>
#include <utility>

#include "runtime/matrix/error.h"
#include "runtime/matrix/io/readers.h"
#include "runtime/matrix/text.h"

namespace quartet::matrix {
namespace {

template <class Value>
Value choose(const std::string& what, std::string_view word,
             std::initializer_list<std::pair<std::string_view, Value>> choices) {
  std::string names;
  for (const auto& [name, value] : choices) {
    if (name == word) return value;
    names += (names.empty() ? "" : ", ") + std::string(name);
  }
  throw Error("the banner's " + what + " is " + quote(word) + ", but must be one of: " + names);
}

Header read_banner(TextFile& file) {
  const std::string example = "'%%MatrixMarket matrix coordinate real general'";
  std::string banner;
  std::vector<std::string_view> words;
  while (words.empty() || !words[0].starts_with("matrixmarket")) {
    const std::optional<std::string_view> line = file.next_line();
    if (!line) throw Error("expected a banner such as " + example + ", but found only comments");
    if (!split(line->substr(0, line->find('%'))).empty())
      throw Error("expected a banner such as " + example + ", but found " + quote(*line));
    banner = lower_case(*line);
    words = split(banner, "% \t");
  }
  if (words.size() < 5)
    throw Error("the banner " + quote(banner) + " must have five words, as in " + example);
  if (words[1] != "matrix") throw Error("the file holds a " + quote(words[1]) + ", not a matrix");
  return parse_form(std::span(words).subspan<2, 3>());
}

void read_sizes(TextFile& file, Header& header) {
  std::vector<std::string_view> words;
  while (words.empty()) {
    const std::optional<std::string_view> line = file.next_line();
    if (!line) throw Error("the file ends before the line that gives its size");
    words = split(line->substr(0, line->find('%')));
  }
  const std::size_t wanted = header.layout == Layout::array ? 2 : 3;
  if (words.size() > wanted) throw Error("unexpected " + quote(words[wanted]) + " after the size");
  words.resize(wanted);
  header.rows = parse_count(words[0], "rows");
  header.columns = parse_count(words[1], "columns");
  if (header.layout == Layout::coordinate) {
    header.entries = parse_count(words[2], "entries");
  } else {
    header.entries = header.rows * header.columns;
    check_count(static_cast<double>(header.entries), "entries");
    const std::int64_t side = header.rows - header.first_listed_row(0);
    if (header.symmetry != Symmetry::general) header.entries = side * (side + 1) / 2;
  }
  check_header(header);
}

// Walks over whole lines. Plain numbers are parsed where they lie; anything else is cut out as a word first.
class Scanner {
 public:
  explicit Scanner(std::string_view lines) : next_(lines.data()), end_(next_ + lines.size()) {}

  bool done() const { return next_ == end_; }

  // Whether only blanks or a comment are left on this line.
  bool at_line_end() {
    skip_blanks();
    return ends_word(*next_);
  }

  void skip_line() {
    while (!is_line_end(*next_)) ++next_;
    if (*next_++ == '\r' && !done() && *next_ == '\n') ++next_;
  }

  [[gnu::always_inline]] int index(std::int64_t size, std::string_view axis) {
    skip_blanks();
    unsigned index = 0;
    const char* const stop = std::from_chars(next_, end_, index).ptr;
    if (index == 0 || index > size || !ends_word(*stop)) return parse_index(word(), size, axis);
    next_ = stop;
    return static_cast<int>(index - 1);
  }

  [[gnu::always_inline]] double real(std::string_view what) {
    skip_blanks();
    double value = 0;
    const auto [stop, error] = fast_float::from_chars(next_, end_, value);
    if (error != std::errc() || !ends_word(*stop)) return parse_real(word(), what);
    next_ = stop;
    return value;
  }

  std::string_view word() {
    const char* const begin = next_;
    next_ = std::find_if(next_, end_, ends_word);
    return {begin, next_};
  }

 private:
  static bool ends_word(char c) { return is_blank(c) || is_line_end(c) || c == '%'; }

  void skip_blanks() {
    while (is_blank(*next_)) ++next_;
  }

  const char* next_;
  const char* end_;
};

// A parsed block. It counts entries and lines from 0, because those before it may not be known yet.
struct Block {
  Piece real;
  Piece imaginary;
  std::vector<LineMark> marks;
  std::int64_t entries = 0, lines = 0;
  std::vector<int> places;     // of its entries among all that were parsed, if it has only those of one share
  std::optional<Error> error;  // on the line after those counted
};

void parse_entry(Scanner& scanner, const Header& header, Block& block) {
  Entry entry{0, 0, 1};
  if (header.layout == Layout::coordinate) {
    entry.row = scanner.index(header.rows, "row");
    entry.column = scanner.index(header.columns, "column");
  }
  if (header.field != Field::pattern) entry.value = scanner.real("value");
  if (header.field == Field::integer && entry.value != std::trunc(entry.value))
    throw Error("the value is not a whole number, but the banner's field is integer: declare it real");
  if (header.field == Field::complex)
    block.imaginary.push_back({entry.row, entry.column, scanner.real("imaginary part")});
  if (!scanner.at_line_end())
    throw Error("unexpected " + quote(scanner.word()) + " after the entry: does the banner fit the data?");
  block.real.push_back(entry);
  ++block.entries;
}

void parse_block(std::string_view text, const Header& header, Block& block) {
  bool consecutive = false;
  for (Scanner scanner(text); !scanner.done(); scanner.skip_line(), ++block.lines) {
    const bool has_entry = !scanner.at_line_end();
    if (has_entry && !consecutive) block.marks.push_back({block.entries, block.lines});
    if (has_entry) parse_entry(scanner, header, block);
    consecutive = has_entry;
  }
}

// Takes the blocks in order, so that the error reported is the first in the file.
class Joiner {
 public:
  Joiner(const Header& header, const Window& window, std::int64_t first_line)
      : listing_{header, window}, line_(first_line), next_row_(header.first_listed_row(0)) {}

  void add(Block block) {
    for (const LineMark& mark : block.marks) marks_.push_back({entries_ + mark.entry, line_ + mark.line});
    entries_ += block.entries;
    line_ += block.lines;
    if (entries_ > header_.entries) {
      throw Error("more entries than the " + std::to_string(header_.entries) + " " + expected(),
                  line_of(marks_, header_.entries));
    }
    if (block.error) throw Error(block.error->what(), line_);
    if (header_.layout == Layout::array) place_array_entries(block);
    listing_.add(std::move(block.real), std::move(block.imaginary), entries_ - block.entries, block.places);
  }

  Listing finish() && {
    if (entries_ < header_.entries) {
      throw Error("the file ends early: " + std::to_string(header_.entries) + " entries " + expected() +
                      ", " + std::to_string(entries_) + " found",
                  line_ - 1);
    }
    listing_.line_of = [marks = std::move(marks_)](std::int64_t entry) { return line_of(marks, entry); };
    return std::move(listing_);
  }

 private:
  // An array declares no count.
  std::string expected() const {
    if (header_.layout == Layout::coordinate) return "declared";
    const std::string array =
        "of a " + std::to_string(header_.rows) + " x " + std::to_string(header_.columns) + " array";
    if (header_.symmetry == Symmetry::general) return array;
    return array +
           (header_.symmetry == Symmetry::skew
                ? " (a skew-symmetric one lists only those below the diagonal, and not the diagonal itself)"
                : " (a symmetric form lists only the diagonal and those below it)");
  }

  void place_array_entries(Block& block) {
    for (std::size_t k = 0; k < block.real.size(); ++k) {
      if (next_row_ == header_.rows) next_row_ = header_.first_listed_row(++column_);
      block.real[k] = {static_cast<int>(next_row_++), column_, block.real[k].value};
      if (!block.imaginary.empty())
        block.imaginary[k] = {block.real[k].row, column_, block.imaginary[k].value};
    }
  }

  Listing listing_;
  const Header& header_ = listing_.header;
  std::vector<LineMark> marks_;
  std::int64_t entries_ = 0, line_, next_row_;
  int column_ = 0;
};

// Each block is joined as soon as those before it are, so that what lies outside the window is not kept.
void parse_blocks(TextFile& file, const Header& header, const Team& team, Joiner& joiner) {
  std::mutex reading, joining;
  std::map<std::int64_t, Block> waiting;
  std::int64_t blocks_read = 0, blocks_joined = 0;
  std::atomic<bool> stop = false;
  std::optional<Error> first_error;
  const auto join = [&](std::int64_t number, Block block) {
    const std::scoped_lock lock(joining);
    waiting.emplace(number, std::move(block));
    try {
      while (!first_error && waiting.contains(blocks_joined))
        joiner.add(std::move(waiting.extract(blocks_joined++).mapped()));
    } catch (const Error& error) {
      first_error = error;
      stop = true;
    }
  };
  try_each(team, team.threads(), [&](std::int64_t) {
    std::string text;
    for (std::size_t expected = 0;;) {
      std::unique_lock lock(reading);
      if (stop) return;
      const std::int64_t number = blocks_read++;
      Block block;
      try {
        if (!file.next_block(text)) return;
        lock.unlock();
        block.real.reserve(expected + expected / 16);
        parse_block(text, header, block);
      } catch (const Error& error) {
        block.error = error;
        stop = true;
      }
      expected = block.real.size();
      join(number, std::move(block));
    }
  });
  if (first_error) throw Error(*first_error);
}

template <class List>
void put(Parcel& parcel, const List& list) {
  const auto append = [&](std::span<const std::byte> bytes) {
    parcel.insert(parcel.end(), bytes.begin(), bytes.end());
  };
  const std::array size = {std::size(list)};
  append(std::as_bytes(std::span(size)));
  append(std::as_bytes(std::span(list)));
}

template <class List>
void take(std::span<const std::byte>& parcel, List& list) {
  const auto fill = [&](std::span<std::byte> bytes) {
    std::ranges::copy(parcel.first(bytes.size()), bytes.begin());
    parcel = parcel.subspan(bytes.size());
  };
  std::size_t size = 0;
  fill(std::as_writable_bytes(std::span(&size, 1)));
  list.resize(size);
  fill(std::as_writable_bytes(std::span(list)));
}

// Each share gets the entries that reach its rows, and all else that a Joiner needs to find the same error.
void deal(const Block& block, const Header& header, std::vector<Parcel>& parcels) {
  const std::vector<long> partition =
      detail::equal_partition({0, header.rows}, static_cast<int>(parcels.size()));
  const auto owner = [&](int row) {
    return std::ranges::upper_bound(partition, row) - partition.begin() - 1;
  };
  std::vector<Block> parts(parcels.size());
  for (int k = 0; k < std::ssize(block.real); ++k) {
    const auto add_to = [&](Block& part) {
      if (!part.places.empty() && part.places.back() == k) return;
      part.places.push_back(k);
      part.real.push_back(block.real[k]);
      if (!block.imaginary.empty()) part.imaginary.push_back(block.imaginary[k]);
    };
    add_to(parts[owner(block.real[k].row)]);
    if (header.symmetry != Symmetry::general) add_to(parts[owner(block.real[k].column)]);
  }
  for (std::size_t share = 0; share < parcels.size(); ++share) {
    const auto put_all = [&](const auto&... lists) { (put(parcels[share], lists), ...); };
    put_all(std::array{block.entries, block.lines}, parts[share].real, parts[share].imaginary,
            parts[share].places, block.marks, std::string_view(block.error ? block.error->what() : ""));
  }
}

Block take_block(std::span<const std::byte>& parcel) {
  Block block;
  std::vector<std::int64_t> counts;
  std::string error;
  const auto take_all = [&](auto&... lists) { (take(parcel, lists), ...); };
  take_all(counts, block.real, block.imaginary, block.places, block.marks, error);
  block.entries = counts[0];
  block.lines = counts[1];
  if (!error.empty()) block.error.emplace(error);
  return block;
}

// In each round, every share parses a few blocks, and all then join what they were dealt. A round that lacks
// a block is the last.
void parse_in_turns(TextFile& file, const Header& header, const Team& team, const Window& window,
                    Joiner& joiner) {
  // More keep more threads busy and need fewer messages, but take memory.
  constexpr std::int64_t kBlocksInTurn = 4;
  std::array<std::string, kBlocksInTurn> texts;
  for (std::int64_t skipped = window.share * kBlocksInTurn;; skipped = (window.shares - 1) * kBlocksInTurn) {
    std::vector<Block> blocks;
    try {
      while (blocks.size() < kBlocksInTurn &&
             file.block_after(std::exchange(skipped, 0), texts[blocks.size()]))
        blocks.emplace_back();
    } catch (const Error& error) {
      texts[blocks.size()].clear();
      blocks.emplace_back().error = error;
    }
    try_each(team, std::ssize(blocks), [&](std::int64_t k) {
      try {
        parse_block(texts[k], header, blocks[k]);
      } catch (const Error& error) {
        blocks[k].error = error;
      }
    });
    std::vector<Parcel> parcels(window.shares);
    for (Block& block : blocks) deal(std::exchange(block, {}), header, parcels);
    const Parcel dealt = window.swap(parcels);
    std::int64_t joined = 0;
    for (std::span rest(dealt); !rest.empty(); ++joined) joiner.add(take_block(rest));
    if (joined < window.shares * kBlocksInTurn) return;
  }
}

}  // namespace

// A misspelt banner counts too, or the entries would pass for an edge list.
bool is_matrix_market(const Sample& sample) {
  const auto is_banner = [](std::string_view line) {
    const std::string text = lower_case(line);
    return text.find("matrixmarket") != std::string::npos ||
           text.find("matrix coordinate") != std::string::npos;
  };
  return std::ranges::any_of(sample.comments("%#"), is_banner);
}

Header parse_form(std::span<const std::string_view, 3> words) {
  Header header;
  header.layout =
      choose<Layout>("format", words[0], {{"coordinate", Layout::coordinate}, {"array", Layout::array}});
  header.field = choose<Field>("field", words[1],
                               {{"real", Field::real},
                                {"double", Field::real},
                                {"integer", Field::integer},
                                {"unsigned-integer", Field::integer},
                                {"complex", Field::complex},
                                {"pattern", Field::pattern}});
  header.symmetry = choose<Symmetry>("symmetry", words[2],
                                     {{"general", Symmetry::general},
                                      {"symmetric", Symmetry::symmetric},
                                      {"skew-symmetric", Symmetry::skew},
                                      {"hermitian", Symmetry::hermitian}});
  if (header.layout == Layout::array && header.field == Field::pattern)
    throw Error("an array cannot be a pattern");
  return header;
}

Listing read_matrix_market(const Reading& reading) {
  const auto& [input, file, team, window] = reading;
  Header header = read_banner(file);
  read_sizes(file, header);
  Joiner joiner(header, window, file.line() + 1);
  // Where an array's entry lies depends on all blocks before it.
  if (window.swap && header.layout == Layout::coordinate) {
    parse_in_turns(file, header, team, window, joiner);
  } else {
    parse_blocks(file, header, team, joiner);
  }
  return std::move(joiner).finish();
}

}  // namespace quartet::matrix
