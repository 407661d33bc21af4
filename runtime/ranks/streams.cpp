#include "runtime/ranks/streams.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <deque>
#include <span>
#include <thread>
#include <utility>

#include "runtime/ranks/world.h"

namespace quartet::detail::ranks {
namespace {

// How long the thread sleeps when nothing happens. Shorter passes input on sooner, and disturbs loops more.
constexpr int kIdleMilliseconds = 10;
constexpr std::size_t kInputChunkBytes = 1 << 18;
constexpr off_t kLastWordsBytes = 2048;
// If rank 0 dies too, the job should be gone before another rank repeats its message.
constexpr unsigned kSecondsBeforeLastWords = 3;

int shown_errors = -1, kept_errors = -1;

int checked(int result) {
  if (result < 0) end_job(std::string("cannot redirect a standard stream: ") + std::strerror(errno));
  return result;
}

off_t start_of_last_words() {
  struct stat status = {};
  fstat(kept_errors, &status);
  return std::max<off_t>(status.st_size - kLastWordsBytes, 0);
}

std::size_t read_last_words(std::span<char, kLastWordsBytes> words) {
  return std::max<ssize_t>(pread(kept_errors, words.data(), words.size(), start_of_last_words()), 0);
}

// They are kept in memory, which a program that logs for days would fill.
void forget_earlier_words() {
  if (const off_t bytes = start_of_last_words(); bytes > 0)
    fallocate(kept_errors, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, bytes);
}

// As after a failed assertion, an uncaught exception or a crash.
void on_death(int signal) {
  sleep(kSecondsBeforeLastWords);
  std::array<char, kLastWordsBytes> words;
  [[maybe_unused]] const ssize_t written = write(shown_errors, words.data(), read_last_words(words));
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void hide_output() {
  const int nowhere = checked(open("/dev/null", O_WRONLY));
  checked(dup2(nowhere, STDOUT_FILENO));
  close(nowhere);
  shown_errors = checked(fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0));
  kept_errors = checked(memfd_create("stderr", MFD_CLOEXEC));
  checked(dup2(kept_errors, STDERR_FILENO));
  for (const int signal : {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV}) std::signal(signal, on_death);
}

// The program's standard input becomes a pipe. Rank 0 reads the real one and sends each chunk to all; an
// empty chunk is the end. It reads only as fast as its own program does, or that of rank 1, which it may be
// waiting for. So rank 1 sends a receipt for each chunk that it has passed on, and an empty one at the end.
class Relay {
 public:
  Relay() : source_(world.rank == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : -1) {
    // The reading end stays open here too, so that a program which closes its input gets no SIGPIPE.
    std::array<int, 2> ends = {};
    checked(pipe2(ends.data(), O_CLOEXEC));
    checked(dup2(ends[0], STDIN_FILENO));
    sink_ = ends[1];
    checked(fcntl(sink_, F_SETFL, O_NONBLOCK));
    thread_ = std::thread([this] { world.rank == 0 ? serve() : follow(); });
  }

  void stop() {
    stops_ = true;
    thread_.join();
  }

 private:
  void serve() {
    for (std::string error; !stops_;) {
      if (try_receive(MPI_ANY_SOURCE, kErrorTag, error)) end_job(error);
      take_receipts();
      const bool wants_more = !has_ended_ && (unread_.empty() || receipts_due_ == 0);
      if (feed_or_sleep(wants_more ? source_ : -1) || (wants_more && source_ < 0)) {
        std::string chunk(kInputChunkBytes, '\0');
        chunk.resize(std::max<ssize_t>(read(source_, chunk.data(), chunk.size()), 0));
        send_to_all(std::move(chunk));
      }
    }
    if (!has_ended_) send_to_all({});
    while (!has_last_receipt_) take_receipts();
  }

  void take_receipts() {
    for (std::string receipt; try_receive(1, kReceiptTag, receipt); --receipts_due_)
      has_last_receipt_ = receipt.empty();
  }

  void send_receipt() const {
    if (world.rank == 1) MPI_Send("", has_ended_ ? 0 : 1, MPI_CHAR, 0, kReceiptTag, world.control);
  }

  void send_to_all(std::string chunk) {
    for (int rank = 1; rank < world.size; ++rank)
      MPI_Send(chunk.data(), static_cast<int>(chunk.size()), MPI_CHAR, rank, kInputTag, world.control);
    ++receipts_due_;
    take(std::move(chunk));
  }

  void follow() {
    while (!has_ended_ || !stops_) {
      forget_earlier_words();
      if (std::string chunk; !has_ended_ && try_receive(0, kInputTag, chunk)) {
        take(std::move(chunk));
      } else {
        feed_or_sleep(-1);
      }
    }
  }

  void take(std::string chunk) {
    has_ended_ = chunk.empty();
    if (has_ended_) return send_receipt();
    unread_.push_back(std::move(chunk));
  }

  // True if `source`, which may be -1, is ready to be read.
  bool feed_or_sleep(int source) {
    if (has_ended_ && unread_.empty() && sink_ >= 0) close(std::exchange(sink_, -1));
    std::array ends = {pollfd{source, POLLIN, 0}, pollfd{unread_.empty() ? -1 : sink_, POLLOUT, 0}};
    poll(ends.data(), ends.size(), kIdleMilliseconds);
    if (ends[1].revents != 0) feed();
    return ends[0].revents != 0;
  }

  void feed() {
    std::string& chunk = unread_.front();
    chunk.erase(0, std::max<ssize_t>(write(sink_, chunk.data(), chunk.size()), 0));
    if (!chunk.empty()) return;
    unread_.pop_front();
    if (!has_ended_) send_receipt();
  }

  int source_, sink_ = -1;
  std::deque<std::string> unread_;
  long receipts_due_ = 0;
  bool has_ended_ = false, has_last_receipt_ = false;
  std::atomic<bool> stops_ = false;
  std::thread thread_;
};

Relay* relay = nullptr;

}  // namespace

void join_streams() {
  if (world.rank != 0) hide_output();
  relay = new Relay;
}

void part_streams() { relay->stop(); }

std::string last_words() {
  if (kept_errors < 0) return "";
  std::array<char, kLastWordsBytes> buffer;
  std::string words(buffer.data(), read_last_words(buffer));
  if (words.ends_with('\n')) words.pop_back();
  return words.empty() ? ""
                       : ". The standard error of rank " + std::to_string(world.rank) + " ends:\n" + words;
}

void restore_errors() {
  if (shown_errors >= 0) dup2(shown_errors, STDERR_FILENO);
}

}  // namespace quartet::detail::ranks
