// The lowest and highest of many indices.
#pragma once

#include <vector>

#include "runtime/formats/csr/kernels.h"
#include "runtime/support/parts.h"

namespace quartet::formats {

inline void join(detail::Span& span, detail::Span other) {
  if (other.low > other.high) return;
  span.add(other.low);
  span.add(other.high);
}

inline detail::Span span_of(detail::IndexArray indices, detail::Range range, const Team& team) {
  std::vector<detail::Span> spans(team.threads());
  for_each_share(team, range.size(), [&](auto share) {
    spans[share.number] = csr::index_span(indices, range.first + share.first, range.first + share.end);
  });
  for (const detail::Span& span : spans) join(spans[0], span);
  return spans[0];
}

}  // namespace quartet::formats
