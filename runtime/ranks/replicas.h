// Memory that no rank owns is *replicated*: each rank trusts its own copy. In a program that calls
// quartet::is_root() the root may have written its copy alone, anywhere and at any time, so there the copies
// are compared before they are relied on. Other programs pay nothing.
#pragma once

#include <functional>

#include "quartet/on_ranks.h"
#include "runtime/ranks/inspection.h"
#include "runtime/support/report.h"

namespace quartet::detail::ranks {

// On all ranks together: whether they have the same copies of all that the other ranks' rows may read. If
// not, only the root's rows give the program's answer, so the loop must not be split.
bool replicas_agree(const Loop& loop, const Inspection& inspection, RunRecord& record);

// On all ranks together: whether a new quartet::Vector still has nothing but the same value on each.
bool fills_agree(std::span<const std::byte> value, bool is_untouched);

// On all ranks together: ends the job unless the root finds, for each other rank, the hash that this has.
void require_root_agrees(const char* what, std::uint64_t own,
                         const std::function<std::uint64_t(int rank)>& find);

// Ends the job if this rank lacks an array that every row uses, as when only the root has allocated it.
void require_arrays(const Loop& loop);

}  // namespace quartet::detail::ranks
