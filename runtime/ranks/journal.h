// How ranks notice that they have diverged, at no cost while they have not.
//
// Each rank notes what it does in a *journal*, and the hash of all its notes is its *stamp*. A message's tag
// is the sender's stamp, so ranks that have diverged never receive each other's data: they wait. A rank that
// has waited for a while sends its neighbours a *probe* with its latest notes, and the first note that
// differs ends the job.
#pragma once

#include <cstdint>
#include <string>

#include "runtime/loop/loop.h"

namespace quartet::detail::ranks {

// With a site, `what` is a property of that loop, as in "its bounds"; without, a place. It must be a literal.
void note(const Site* site, const char* what, std::uint64_t value = 0);
int stamp_tag();

// Every rank is known to have made the notes so far, so they can be forgotten.
void close_chapter();
// Whether it is time to find that out.
bool chapter_is_long();

// For a rank that is kept waiting: the first once, the second again and again.
void send_probes();
void answer_probes();
// They follow the message, should this rank turn out to have diverged.
void leave_last_words(std::string words);

// Every rank must call it before MPI finishes.
void close_journal();

}  // namespace quartet::detail::ranks
