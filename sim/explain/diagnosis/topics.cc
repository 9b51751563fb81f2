#include "sim/explain/diagnosis/topics.h"

#include <algorithm>
#include <array>
#include <tuple>
#include <utility>
#include <vector>

#include "models/kube/scheduler_message.h"

namespace fakefleet {
namespace {

constexpr std::string_view kNodesAvailable = " nodes are available: ";

constexpr Topic kVolumeTopic{"volume",
                             "make room where its volume is, or give it a claim that the nodes with room can use"};
constexpr Topic kClaimTopic{"volume", "create its claim, or see why that is not ready: kubectl describe pvc"};
constexpr Topic kResourceTopic{"full", "wait for pods to end, or add nodes"};
constexpr Topic kSelectorTopic{"selector", "correct the selector, or label the nodes that are meant"};
constexpr Topic kNeighbourTopic{"neighbours", "add nodes where its rules about other pods allow it, or loosen them"};

// The first words that a reason holds decide.
constexpr auto kTopics = std::to_array<std::pair<std::string_view, Topic>>({
    {"taint", {"taint", "tolerate the taint, if the nodes are meant for this work"}},
    {"Insufficient ", kResourceTopic},
    {"Too many pods", kResourceTopic},
    {"ReadWriteOncePod", {"volume", "stop the pod that uses its claim, or give it a claim of its own"}},
    {"PersistentVolumeClaim", kClaimTopic},
    {"persistentvolumeclaim", kClaimTopic},
    {"olume", kVolumeTopic},
    {"free storage", kVolumeTopic},
    {"available disk", kVolumeTopic},
    {"were unschedulable", {"cordoned", "uncordon the nodes once their maintenance is done"}},
    {"node affinity", kSelectorTopic},
    {"NodeAffinity", kSelectorTopic},
    {"topology spread", kNeighbourTopic},
    {"affinity", kNeighbourTopic},
    {"free ports", {"host-port", "give it another host port, or none"}},
});

// A pod that is refused before any node is tried has one reason, with no count.
std::vector<NodeRefusal> ReasonsOfMessage(std::string_view message) {
  std::vector<NodeRefusal> reasons = RefusalsIn(message);
  if (!reasons.empty() || message.empty()) return reasons;
  if (IsSchedulerMessage(message)) {
    message.remove_prefix(message.find(kNodesAvailable) + kNodesAvailable.size());
    message = message.substr(0, message.find(". "));
    if (message.ends_with('.')) message.remove_suffix(1);
  }
  return {{.reason = std::string(message)}};
}

// Shortages of two resources are two stories, and so are two reasons that are not known.
bool Mentions(const std::vector<NodeRefusal>& reasons, std::string_view reason) {
  const std::string_view kind = TopicOf(reason).kind;
  return std::ranges::any_of(reasons, [&](const NodeRefusal& each) {
    return kind == "full" || kind == "other" ? reason.ends_with(each.reason) : TopicOf(each.reason).kind == kind;
  });
}

// Nearly every message has some of these, for the nodes that were never meant for the pod.
bool IsEveryday(const Topic& topic) { return IsNodeRule(topic) || topic.kind == "full"; }

}  // namespace

Topic TopicOf(std::string_view reason) {
  for (const auto& [words, topic] : kTopics) {
    if (reason.find(words) != std::string_view::npos) return topic;
  }
  return {"other", "see the pod's events: kubectl describe pod"};
}

bool IsSchedulerMessage(std::string_view message) {
  return message.starts_with("0/") && message.find(kNodesAvailable) != std::string_view::npos;
}

bool TellsAnotherStory(std::string_view cluster, std::string_view model, std::string_view binding) {
  if (!IsSchedulerMessage(cluster) || binding.empty()) return false;
  const std::vector<NodeRefusal> said = ReasonsOfMessage(cluster);
  const std::vector<NodeRefusal> found = ReasonsOfMessage(model);
  return !Mentions(said, binding) || std::ranges::any_of(said, [&](const NodeRefusal& each) {
    return !IsEveryday(TopicOf(each.reason)) && !Mentions(found, each.reason);
  });
}

std::string MainReason(std::string_view cluster, std::string_view model) {
  const std::vector<NodeRefusal> found = ReasonsOfMessage(model);
  const auto weight = [&](const NodeRefusal& each) {
    const Topic topic = TopicOf(each.reason);
    return std::tuple(!IsEveryday(topic), !Mentions(found, each.reason), !IsNodeRule(topic), each.nodes);
  };
  return std::ranges::max(ReasonsOfMessage(cluster), {}, weight).reason;
}

std::string WithoutNames(std::string_view reason) {
  std::string text;
  for (std::size_t open = 0; (open = reason.find('"')) != std::string_view::npos;) {
    const std::size_t close = reason.find('"', open + 1);
    if (close == std::string_view::npos) break;
    text.append(reason.substr(0, open)).append("\"...\"");
    reason.remove_prefix(close + 1);
  }
  return text.append(reason);
}

}  // namespace fakefleet
