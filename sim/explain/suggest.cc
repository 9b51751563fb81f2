#include "sim/explain/suggest.h"

#include <algorithm>
#include <iterator>

namespace fakefleet {

std::vector<Suggestion> Suggest(const StuckPod& pod) {
  std::vector<Suggestion> all = SuggestEdits(pod);
  if (pod.is_held()) return all;
  for (const auto source : {SuggestMoves, SuggestPriority}) std::ranges::move(source(pod), std::back_inserter(all));
  return all;
}

}  // namespace fakefleet
