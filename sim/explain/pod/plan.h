#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "sim/explain/pending_pod.h"

namespace fakefleet {

// One change to a pod's spec. Edits must work in any subset, since those that are not needed are taken out again.
struct Edit {
  std::string kind, words;  // As in Suggestion.
  std::function<void(PodTemplate&)> apply;
  std::string subject;  // Edits of one kind and subject differ only in degree. Empty: the words are the subject.
  double loss = 0;      // That degree: the part of a request that is given up.
  // If set, this is the real change, to the plan's node. `apply` only stands in for it, and says nothing of other
  // nodes.
  std::function<void(NodeTemplate&)> mend;
};

// What it would take to get the pod onto one node. It is a guess until it has been tried.
struct Plan {
  NodeId node{};
  PodTemplate edited;
  std::vector<Edit> edits;

  void Add(Edit edit) {
    edit.apply(edited);
    edits.push_back(std::move(edit));
  }
};

// An edit for each obstacle on the node.
Plan PlanFor(const PendingPod& pod, NodeId node, bool may_swap_resources);

}  // namespace fakefleet
