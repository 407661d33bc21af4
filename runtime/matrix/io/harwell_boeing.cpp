// Harwell-Boeing and its successor, Rutherford-Boeing. A header of four or five lines is followed by column
// pointers, row indices and values, each section in the Fortran format that the header gives for it.
#include <algorithm>
#include <charconv>
#include <utility>

#include "runtime/matrix/error.h"
#include "runtime/matrix/io/readers.h"
#include "runtime/matrix/text.h"

namespace quartet::matrix {
namespace {

// What a punched card held before its sequence number.
constexpr std::int64_t kCardColumns = 72;
constexpr std::size_t npos = std::string_view::npos;

// A line of equal fields, such as (16I5), (1P,4D20.12) or (5(1X,E15.8)).
struct FortranFormat {
  std::int64_t fields = 1;
  std::int64_t width = 0;
  Implied implied;
};

// Removes the number that `text` starts with, if any. A short keeps the products of such numbers in range.
std::optional<int> take_number(std::string_view& text) {
  short number = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc()) return std::nullopt;
  text.remove_prefix(stop - text.data());
  return number;
}

bool take(std::string_view& text, std::string_view any_of) {
  if (text.find_first_of(any_of) != 0) return false;
  text.remove_prefix(1);
  return true;
}

FortranFormat parse_format(std::string_view written) {
  std::string compact = lower_case(written);
  std::erase_if(compact, [](char c) { return is_blank(c) || c == ',' || c == ')'; });
  std::string_view text = compact;
  FortranFormat format;
  int width = 0;
  bool is_integer = false;
  while (width == 0 && format.fields <= kMaxCount) {
    const int number = take_number(text).value_or(1);
    if (take(text, "p")) {
      format.implied.scale = number;
    } else if (take(text, "s")) {
      take(text, "ps");  // whether a plus sign is written
    } else if (text.starts_with("bn")) {
      text.remove_prefix(2);  // blanks are no zeros, as they are not by default
    } else if (number > 0 && take(text, "x")) {
      format.width += number;
    } else if (number > 0 && take(text, "(")) {
      format.fields *= number;
    } else if (number > 0 && text.find_first_of("iedfg") == 0) {
      is_integer = text.starts_with('i');
      text.remove_prefix(1);
      format.fields *= number;
      take(text, "sn");
      width = take_number(text).value_or(-1);
    } else {
      break;
    }
  }
  if (take(text, ".")) format.implied.decimals = take_number(text).value_or(0);
  if (take(text, "e")) take_number(text);
  if (is_integer) format.implied = {};  // the m of Iw.m is the fewest digits written
  if (width <= 0 || !text.empty())
    throw Error("the Fortran format " + quote(written) +
                " is not one repeated field, like (16I5) or (1P,4E20.12)");
  format.width += width;
  return format;
}

// The outermost parentheses of a line.
std::vector<std::string_view> find_formats(std::string_view line) {
  std::vector<std::string_view> formats;
  std::size_t begin = 0;
  int depth = 0;
  for (std::size_t k = 0; k < line.size(); ++k) {
    if (line[k] == '(' && depth++ == 0) begin = k;
    if (line[k] == ')' && depth > 0 && --depth == 0) formats.push_back(line.substr(begin, k + 1 - begin));
  }
  return formats;
}

// Hands out the fields of one section.
class Section {
 public:
  Section(TextFile& file, FortranFormat format, std::int64_t count, std::string things)
      : file_(file), format_(format), count_(count), things_(std::move(things)) {}

  std::string_view next() {
    if (next_ == fields_.size()) read_line();
    ++taken_;
    return fields_[next_++];
  }

 private:
  // Whether each field ends in its last column, and anything further, such as a card's number, stands apart.
  bool keeps_to_columns(std::string_view line, std::int64_t fields, bool may_be_blank) const {
    const std::int64_t end = fields * format_.width;
    if (std::ssize(line) < end) return false;
    for (std::int64_t k = 0; k < fields; ++k) {
      const std::string_view field = line.substr(k * format_.width, format_.width);
      if (is_blank(field.back()) && !(may_be_blank && trim(field).empty())) return false;
    }
    return std::ssize(line) == end || is_blank(line[end]) || end == kCardColumns;
  }

  // Fields may touch or hold blanks, so they are cut by position. Some writers, SciPy among them, do not keep
  // the width that they declare, but do leave blanks between the numbers.
  void read_line() {
    const std::optional<std::string_view> line = file_.next_line();
    if (!line) refuse_early_end(count_, things_, taken_);
    const std::int64_t wanted = std::min(format_.fields, count_ - taken_);
    next_ = 0;
    if (!keeps_to_columns(*line, wanted, /*may_be_blank=*/false)) {
      fields_ = split(*line);
      const bool are_words = std::ssize(fields_) == wanted && std::ranges::none_of(fields_, lacks_exponent);
      const bool has_blank_field = keeps_to_columns(*line, wanted, /*may_be_blank=*/true);
      // A card's number must not take the place of a blank field.
      const bool has_more =
          std::ssize(*line) > wanted * format_.width && !trim(line->substr(wanted * format_.width)).empty();
      if (are_words && !(has_blank_field && has_more)) return;
      if (are_words || !has_blank_field)
        throw Error("expected " + std::to_string(wanted) + " " + things_ + " of " +
                    std::to_string(format_.width) + " columns each");
    }
    fields_.clear();
    for (std::int64_t k = 0; k < wanted; ++k) {
      const std::string_view field = trim(line->substr(k * format_.width, format_.width));
      fields_.push_back(field.empty() ? "0" : field);
    }
  }

  // As the first word of "1.0D 03" does.
  static bool lacks_exponent(std::string_view word) {
    return word.substr(word.size() - 1).find_first_of("dDeE") == 0;
  }

  TextFile& file_;
  FortranFormat format_;
  std::int64_t count_;
  std::string things_;
  std::int64_t taken_ = 0;
  std::vector<std::string_view> fields_;
  std::size_t next_ = 0;
};

// Three letters: the field, the symmetry, and assembled or elemental.
bool is_type(std::string_view type) {
  return type.size() == 3 && type.substr(0, 1).find_first_of("pqirc") != npos &&
         type.substr(1, 1).find_first_of("urszh") != npos && (type[2] == 'a' || type[2] == 'e');
}

Header parse_type_and_sizes(std::string_view line) {
  const std::string lower = lower_case(line);
  std::vector<std::string_view> words = split(lower);
  words.resize(4);
  const std::string_view type = words[0];
  if (type[2] == 'e') throw Error("elemental matrices are not supported, only assembled ones");
  Header header;
  header.field = type[0] == 'p' || type[0] == 'q' ? Field::pattern : Field::real;
  if (type[0] == 'c') header.field = Field::complex;
  if (type[1] == 's') header.symmetry = Symmetry::symmetric;
  if (type[1] == 'z') header.symmetry = Symmetry::skew;
  if (type[1] == 'h') header.symmetry = Symmetry::hermitian;
  header.rows = parse_count(words[1], "rows");
  header.columns = parse_count(words[2], "columns");
  header.entries = parse_count(words[3], "entries");
  check_header(header);
  return header;
}

std::vector<FortranFormat> parse_formats(std::string_view line, Field field) {
  const std::vector<std::string_view> written = find_formats(line);
  const std::size_t wanted = field == Field::pattern ? 2 : 3;
  if (written.size() < wanted)
    throw Error("expected " + std::to_string(wanted) + " Fortran formats, such as (16I5)");
  std::vector<FortranFormat> formats(wanted);
  std::transform(written.begin(), written.begin() + std::ssize(formats), formats.begin(), parse_format);
  return formats;
}

// Where each column ends, counted from 0.
std::vector<int> read_pointers(TextFile& file, const FortranFormat& format, const Header& header) {
  Section section(file, format, header.columns + 1, "column pointers");
  if (parse_whole(section.next(), "column pointer") != 1) throw Error("the first column pointer must be 1");
  std::vector<int> ends;
  std::int64_t previous = 0;
  while (std::ssize(ends) < header.columns) {
    const std::string_view word = section.next();
    const std::int64_t end = parse_whole(word, "column pointer") - 1;
    if (end < previous) throw Error("the column pointer " + quote(word) + " is less than the one before");
    if (end > header.entries) throw Error("the column pointer " + quote(word) + " is past the last entry");
    ends.push_back(static_cast<int>(previous = end));
  }
  if (previous != header.entries)
    throw Error("the column pointers cover " + std::to_string(previous) + " entries, but " +
                std::to_string(header.entries) + " are declared");
  return ends;
}

void read_pattern(TextFile& file, const FortranFormat& format, const std::vector<int>& column_ends,
                  Listing& listing) {
  const Header& header = listing.header;
  Section section(file, format, header.entries, "row indices");
  for (int k = 0, column = 0; k < header.entries; ++k) {
    while (k == column_ends[column]) ++column;
    listing.add({parse_index(section.next(), header.rows, "row"), column, 1}, std::nullopt, k);
  }
}

void read_values(TextFile& file, const FortranFormat& format, Listing& listing) {
  const int numbers = listing.header.field == Field::complex ? 2 : 1;
  Section section(file, format, listing.header.entries * numbers, "values");
  const auto next = [&] { return parse_real(section.next(), "value", format.implied); };
  std::int64_t listed = 0, kept = 0;
  const auto skip_to = [&](std::int64_t wanted) {
    for (; listed < wanted; ++listed) {
      for (int number = 0; number < numbers; ++number) next();
    }
  };
  for (std::size_t piece = 0; piece < listing.real.size(); ++piece) {
    for (Entry& entry : listing.real[piece]) {
      skip_to(listing.number_of_kept(kept++));
      ++listed;
      entry.value = next();
      if (numbers == 2) listing.imaginary[piece].push_back({entry.row, entry.column, next()});
    }
  }
  skip_to(listing.header.entries);
}

}  // namespace

bool is_harwell_boeing(const Sample& sample) {
  const std::vector<std::string_view> words = split(sample.lines.size() > 2 ? sample.lines[2] : "");
  return words.size() > 1 && is_type(lower_case(words[0])) && is_digits(words[1]);
}

Listing read_harwell_boeing(const Reading& reading) {
  TextFile& file = reading.text;
  const auto next_line = [&] { return file.next_line().value_or(""); };
  next_line();  // the title
  const std::string line_counts(next_line());
  Listing listing{parse_type_and_sizes(next_line()), reading.window};
  const std::vector<FortranFormat> formats = parse_formats(next_line(), listing.header.field);
  // Right-hand sides add a line to the header. They come after the matrix, where reading stops.
  const std::vector<std::string_view> counts = split(line_counts);
  if (counts.size() > 4 && counts[4].find_first_not_of('0') != npos) next_line();

  const std::vector<int> column_ends = read_pointers(file, formats[0], listing.header);
  listing.line_of = [first = file.line() + 1, fields = formats[1].fields](std::int64_t entry) {
    return first + entry / fields;
  };
  read_pattern(file, formats[1], column_ends, listing);
  if (listing.header.field != Field::pattern) read_values(file, formats[2], listing);
  return listing;
}

}  // namespace quartet::matrix
