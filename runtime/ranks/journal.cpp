#include "runtime/ranks/journal.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <list>
#include <sstream>
#include <vector>

#include "runtime/ranks/world.h"
#include "runtime/simd/hash.h"
#include "runtime/support/fatal.h"

namespace quartet::detail::ranks {
namespace {

// A longer chapter spares loops that send nothing a few messages, and makes probes larger.
constexpr std::size_t kLongChapter = 4096;

struct Note {
  const Site* site;
  const char* what;
  std::uint64_t stamp;
};

// A rank's notes as text, which is what a probe holds.
struct Record {
  struct Line {
    std::string stamp, place, what;
  };

  int rank = 0;
  std::size_t first = 0;  // the number of its first line
  std::string last_words;
  std::vector<Line> lines;
};

struct SentProbe {
  std::string text;
  std::array<MPI_Request, 2> requests = {};
};

struct Journal {
  std::uint64_t stamp = 0;
  std::size_t closed_notes = 0;
  std::vector<Note> chapter;
  std::string last_words;
  std::list<SentProbe> sent;
  std::array<Record, 2> of_neighbour;
  std::array<bool, 2> has_closed = {};
};

// Never destroyed, as it is used at exit.
Journal& journal() {
  static auto* const instance = new Journal;
  return *instance;
}

// Two ranks have only one neighbour each.
int neighbour_count() { return std::min(world.size - 1, 2); }
int neighbour(int side) { return (world.rank + (side == 0 ? 1 : world.size - 1)) % world.size; }

std::string own_text() {
  std::string text;
  const auto add = [&](const std::string& field) { text.append(field).push_back('\0'); };
  add(std::to_string(journal().closed_notes));
  add(journal().last_words);
  for (const auto& [site, what, stamp] : journal().chapter) {
    add(std::to_string(stamp));
    add(site != nullptr ? "the loop at " + location(site->file, site->line) : what);
    add(site != nullptr ? what : "what they use");
  }
  return text;
}

Record parse(int rank, const std::string& text) {
  std::istringstream fields(text);
  const auto next = [&] {
    std::string field;
    std::getline(fields, field, '\0');
    return field;
  };
  Record record = {rank, std::stoul(next()), next(), {}};
  while (fields.peek() != EOF) record.lines.push_back({next(), next(), next()});
  return record;
}

void compare(const Record& low, const Record& high) {
  const std::size_t end = std::min(low.first + low.lines.size(), high.first + high.lines.size());
  for (std::size_t number = std::max(low.first, high.first); number < end; ++number) {
    const Record::Line &one = low.lines[number - low.first], &other = high.lines[number - high.first];
    if (one.stamp == other.stamp) continue;
    const std::string first = std::to_string(low.rank), second = std::to_string(high.rank);
    const std::string how =
        one.place == other.place
            ? "at " + one.place + ", ranks " + first + " and " + second + " differ in " + one.what
            : "rank " + first + " has come to " + one.place + ", but rank " + second + " to " + other.place;
    end_job("the ranks have diverged: " + how +
            ". Outside foralls every rank must do the same, whatever a clock, a random seed or "
            "quartet::is_root() says" +
            low.last_words + high.last_words);
  }
}

void send_to_neighbours(std::string text) {
  std::erase_if(journal().sent, [](SentProbe& probe) {
    int is_done = 0;
    MPI_Testall(neighbour_count(), probe.requests.data(), &is_done, MPI_STATUSES_IGNORE);
    return is_done != 0;
  });
  SentProbe& probe = journal().sent.emplace_back();
  probe.text = std::move(text);
  for (int side = 0; side < neighbour_count(); ++side) {
    MPI_Isend(probe.text.data(), static_cast<int>(probe.text.size()), MPI_CHAR, neighbour(side), kProbeTag,
              world.control, &probe.requests[side]);
  }
}

// An empty probe is a rank's last.
void receive_probes(int side) {
  for (std::string text; try_receive(neighbour(side), kProbeTag, text);) {
    journal().has_closed[side] = text.empty();
    if (!text.empty()) journal().of_neighbour[side] = parse(neighbour(side), text);
  }
}

}  // namespace

void note(const Site* site, const char* what, std::uint64_t value) {
  Journal& own = journal();
  const char* const text = site != nullptr ? site->file : what;
  const std::array<std::uint64_t, 3> words = {own.stamp, value,
                                              static_cast<std::uint64_t>(site != nullptr ? site->line : 0)};
  own.stamp = hash_bytes(text, std::strlen(text), hash_bytes(words.data(), sizeof words));
  own.chapter.push_back({site, what, own.stamp});
}

int stamp_tag() { return static_cast<int>(journal().stamp % static_cast<unsigned>(world.largest_tag)); }

void close_chapter() {
  journal().closed_notes += journal().chapter.size();
  journal().chapter.clear();
}

bool chapter_is_long() { return journal().chapter.size() > kLongChapter; }

void send_probes() { send_to_neighbours(own_text()); }

void answer_probes() {
  const Record own = parse(world.rank, own_text());
  for (int side = 0; side < neighbour_count(); ++side) {
    receive_probes(side);
    const Record& other = journal().of_neighbour[side];
    world.rank < other.rank ? compare(own, other) : compare(other, own);
  }
}

void leave_last_words(std::string words) { journal().last_words = std::move(words); }

void close_journal() {
  send_to_neighbours("");
  for (int side = 0; side < neighbour_count(); ++side) {
    while (!journal().has_closed[side]) receive_probes(side);
  }
  for (SentProbe& probe : journal().sent)
    MPI_Waitall(neighbour_count(), probe.requests.data(), MPI_STATUSES_IGNORE);
}

}  // namespace quartet::detail::ranks
