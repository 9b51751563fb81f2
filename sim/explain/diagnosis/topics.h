#pragma once

#include <string>
#include <string_view>

// What a scheduler's reasons are about. Their words differ between versions of Kubernetes, and their topics do not.
namespace fakefleet {

struct Topic {
  std::string_view kind;    // As in CauseGroup.
  std::string_view advice;  // For when no change was found that passes the filters.
};

// Of one reason, such as "node(s) were unschedulable". Its kind is "other" if it is not known.
Topic TopicOf(std::string_view reason);

// Whether it is about what the node is, and not about its resources or the pod's volumes and neighbours.
inline bool IsNodeRule(const Topic& topic) {
  return topic.kind == "taint" || topic.kind == "cordoned" || topic.kind == "selector";
}

// Whether the message has kube-scheduler's form.
bool IsSchedulerMessage(std::string_view message);

// Whether such a message from the cluster tells another story than the model's, in which `binding` is what binds.
bool TellsAnotherStory(std::string_view cluster, std::string_view model, std::string_view binding);

// The reason in the cluster's message that matters most, given the model's, which may be empty.
std::string MainReason(std::string_view cluster, std::string_view model);

// With ... for each quoted name, so that pods with claims of their own have one cause.
std::string WithoutNames(std::string_view reason);

}  // namespace fakefleet
