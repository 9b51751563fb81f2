#include "sim/explain/suggest.h"

#include <algorithm>
#include <iterator>

namespace fakefleet {

std::vector<Suggestion> Suggest(const StuckPod& pod) {
  std::vector<Suggestion> all = SuggestEdits(pod);
  if (pod.is_held()) return all;
  const auto would_run = [&pod](const Suggestion& suggestion) {
    const std::optional<NodeId> node = pod.cluster().nodes().Find(suggestion.node);
    return node && pod.WouldRun(pod.spec(), *node);
  };
  for (const auto source : {SuggestMoves, SuggestPriority})
    std::ranges::copy_if(source(pod), std::back_inserter(all), would_run);
  return all;
}

}  // namespace fakefleet
