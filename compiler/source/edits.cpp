#include "compiler/source/edits.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "clang/Basic/SourceManager.h"
#include "compiler/source/diagnostics.h"
#include "compiler/source/writer.h"

namespace quartet::compiler {

void Edits::wrap(ItemRange range, std::string open, std::string close) {
  invariant(range.first < range.end, "text that is wrapped was found");
  const auto is_inner = [&](const Wrap& other) {
    return other.range.end - other.range.first < range.end - range.first;
  };
  wraps_.insert(std::ranges::find_if(wraps_, is_inner), {range, std::move(open), std::move(close)});
}

void Edits::replace(ItemRange range, std::string text) {
  invariant(range.first < range.end, "text that is replaced was found");
  for (std::size_t item = range.first; item < range.end; ++item) replacements_[item].clear();
  replacements_[range.first] = std::move(text);
}

std::string Edits::opening(std::size_t item) const {
  std::string text;
  for (const Wrap& wrap : wraps_)
    if (wrap.range.first == item) text += wrap.open;
  return text;
}

std::string Edits::closing(std::size_t item) const {
  std::string text;
  for (const Wrap& wrap : wraps_ | std::views::reverse)
    if (wrap.range.end == item + 1) text += wrap.close;
  return text;
}

// The items that the same macro invocation makes; or just this one.
ItemRange Edits::invocation_of(std::size_t item) const {
  const auto start = [&](std::size_t other) {
    return tokens_.sources().getExpansionLoc(tokens_.location(other));
  };
  ItemRange range{item, item + 1};
  while (range.first > 0 && start(range.first - 1) == start(item)) --range.first;
  while (range.end < tokens_.size() && start(range.end) == start(item)) ++range.end;
  return range;
}

Spot Edits::spot_of(ItemRange invocation) const {
  Spot spot = tokens_.spot(invocation.first);
  spot.end = std::max(spot.end, tokens_.spot(invocation.end - 1).end);
  return spot;
}

std::string_view Edits::text(const Spot& spot) const {
  return tokens_.sources().getBufferData(spot.file).slice(spot.begin, spot.end);
}

bool Edits::keeps_spelling(ItemRange invocation) const {
  for (std::size_t item = invocation.first; item < invocation.end; ++item)
    if (replacements_.contains(item) || (item > invocation.first && !opening(item).empty()) ||
        (item + 1 < invocation.end && !closing(item).empty()))
      return false;
  return true;
}

// Without what opens at the first item or closes at the last.
std::string Edits::expand(ItemRange items) const {
  std::string result;
  for (std::size_t item = items.first; item < items.end; ++item) {
    if (item > items.first) result += " " + opening(item);
    if (const auto replacement = replacements_.find(item); replacement != replacements_.end())
      result += replacement->second;
    else
      result += tokens_.is_pragma(item) ? "_Pragma(" + string_literal(tokens_.spelling(item)) + ")"
                                        : tokens_.spelling(item);
    if (item + 1 < items.end) result += closing(item);
  }
  return result;
}

// Starts a new line on which the text at this offset has its own line number and column.
std::string Edits::resume(clang::FileID file, unsigned offset) const {
  const clang::SourceManager& sources = tokens_.sources();
  const clang::PresumedLoc place = sources.getPresumedLoc(sources.getComposedLoc(file, offset));
  return "\n#line " + std::to_string(place.getLine()) + "\n" + std::string(place.getColumn() - 1, ' ');
}

std::string Edits::copy(ItemRange range) const {
  std::string result;
  std::optional<Spot> previous;
  for (std::size_t item = range.first; item < range.end;) {
    const ItemRange invocation = invocation_of(item);
    const ItemRange items{item, std::min(invocation.end, range.end)};
    const Spot spot = spot_of(invocation);
    // Branches of an #if that were not taken stay behind, since they were not analysed.
    if (previous) {
      const Spot gap{spot.file, previous->end, spot.begin};
      result += tokens_.lines_in(gap).empty() ? std::string(text(gap)) : resume(spot.file, spot.begin);
    }
    if (const std::string open = opening(item); !open.empty())
      result += open + (tokens_.is_pragma_line(item) ? resume(spot.file, spot.begin) : "");
    if (items == invocation && keeps_spelling(items))
      result += text(spot);
    else
      result += expand(items) + std::string(std::ranges::count(text(spot), '\n'), '\n');
    result += closing(items.end - 1);
    previous = spot;
    item = items.end;
  }
  return result;
}

std::string Edits::copy_with_lines(ItemRange range) const {
  const Spot spot = tokens_.spot(range.first);
  return resume(spot.file, spot.begin).substr(1) + copy(range);
}

bool Edits::can_copy(ItemRange range) const {
  const Spot first = tokens_.spot(range.first), last = tokens_.spot(range.end - 1);
  const auto is_lost = [](const GapLine& line) {
    return line.name == "define" || line.name == "undef" || line.name.starts_with("include");
  };
  return first.file == last.file &&
         std::ranges::none_of(tokens_.lines_in({first.file, first.begin, last.end}), is_lost);
}

// A pragma is often alone inside an #ifdef. What opens before it must open whether or not that holds.
unsigned Edits::outside_conditionals(std::size_t item) const {
  const Spot spot = tokens_.spot(item);
  if (item == 0 || !tokens_.is_pragma(item)) return spot.begin;
  const Spot before = tokens_.spot(item - 1), after = tokens_.spot(tokens_.skip_pragmas(item));
  if (before.file != spot.file || after.file != spot.file) return spot.begin;

  int depth = 0, closed = 0;
  for (const GapLine& line : tokens_.lines_in({spot.file, spot.begin, after.begin})) {
    depth += line.name.starts_with("if") - (line.name == "endif");
    closed = std::max(closed, -depth);
  }
  if (closed == 0) return spot.begin;
  const std::vector<GapLine> earlier = tokens_.lines_in({spot.file, before.end, spot.begin});
  for (const GapLine& line : earlier | std::views::reverse)
    if ((closed += (line.name == "endif") - line.name.starts_with("if")) == 0) return line.offset;
  return spot.begin;
}

FileEdits Edits::in_place() const {
  std::set<ItemRange> invocations;
  for (const Wrap& wrap : wraps_)
    invocations.insert({invocation_of(wrap.range.first), invocation_of(wrap.range.end - 1)});
  for (const auto& [item, text] : replacements_) invocations.insert(invocation_of(item));

  FileEdits edits;
  for (const ItemRange& invocation : invocations) {
    const Spot spot = spot_of(invocation);
    const auto add = [&](unsigned begin, unsigned end, std::string made, bool needs_new_line) {
      if (made.empty() && begin == end) return;
      const bool moves_lines = made.find('\n') != std::string::npos ||
                               text({spot.file, begin, end}).find('\n') != std::string::npos;
      if (made.ends_with('\n')) made.pop_back();
      if (moves_lines || (needs_new_line && !made.empty())) made += resume(spot.file, end);
      edits[spot.file].push_back({begin, end - begin, std::move(made)});
    };
    const unsigned start = outside_conditionals(invocation.first);
    add(start, start, opening(invocation.first),
        start != spot.begin || (tokens_.is_pragma_line(invocation.first) && keeps_spelling(invocation)));
    if (!keeps_spelling(invocation)) add(spot.begin, spot.end, expand(invocation), false);
    add(spot.end, spot.end, closing(invocation.end - 1), false);
  }
  return edits;
}

}  // namespace quartet::compiler
