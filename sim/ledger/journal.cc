#include "sim/ledger/journal.h"

#include <algorithm>

namespace fakefleet {

Journal::Journal(Recorder& recorder, const Cluster& cluster, const Catalog& catalog, const JobTable& jobs,
                 const Waits& waits, const EventLoop& loop)
    : recorder_(recorder), cluster_(cluster), catalog_(catalog), jobs_(jobs), waits_(waits), loop_(loop) {
  catalog.Describe(recorder);
}

MessageId Journal::Intern(std::string_view reason, std::string_view message, std::string_view advice) {
  const auto [entry, is_new] =
      message_ids_.try_emplace({std::string(reason), std::string(message), std::string(advice)});
  if (is_new) {
    entry->second = messages_.Add(&entry->first);
    recorder_.Record(
        MessageRecord{.id = entry->second, .reason = entry->first.reason, .message = entry->first.message});
  }
  return entry->second;
}

void Journal::Event(std::string object, std::string_view reason, std::string message) {
  recorder_.Record(EventRecord{
      .time = loop_.now(), .object = std::move(object), .reason = std::string(reason), .message = std::move(message)});
}

void Journal::Warn(const std::string& text) {
  if (std::ranges::find(warnings_, text) == warnings_.end()) warnings_.push_back(text);
}

void Journal::WarnOfPod(const std::string& cause, const std::string& text) {
  ++pod_warnings_.try_emplace(cause, text, 0).first->second.second;
}

std::vector<std::string> Journal::warnings() const {
  std::vector<std::string> all = warnings_;
  for (const auto& [cause, warning] : pod_warnings_) {
    const auto& [text, pods] = warning;
    all.push_back(pods == 1 ? text : text + " (and " + std::to_string(pods - 1) + " more like it)");
  }
  return all;
}

void Journal::Write(PodId id, PodPhase phase, bool is_whole_job) {
  const Pod& pod = cluster_.pods()[id];
  const bool has_ended = phase == PodPhase::kSucceeded || phase == PodPhase::kFailed;
  const PodRecord record{.series = pod.series,
                         .copy = jobs_[pod.job].copy,
                         .replica = pod.replica,
                         .node = pod.bound == kNever ? kNo<NodeId> : pod.node,
                         .phase = phase,
                         .is_whole_job = is_whole_job,
                         .message = pod.message,
                         .devices = pod.devices,
                         .submitted = pod.submitted,
                         .bound = pod.bound,
                         .finished = has_ended ? loop_.now() : kNever,
                         .wait = is_whole_job ? waits_.Of(pod.job) : std::nullopt};
  Write(record);
}

void Journal::Write(const PodRecord& record) {
  recorder_.Record(record);
  for (const PodListener& listener : listeners_) listener(record);
}

std::string Journal::NameOf(JobId id) const {
  const Job& job = jobs_[id];
  return catalog_[job.series].job->namespace_name + "/" + catalog_.JobName(job.series, job.copy);
}

std::string Journal::NameOf(PodId id) const {
  const Pod& pod = cluster_.pods()[id];
  return NameOf(PodRecord{.series = pod.series, .copy = jobs_[pod.job].copy, .replica = pod.replica});
}

std::string Journal::NameOf(const PodRecord& pod) const {
  return catalog_.NamespaceOf(pod.series) + "/" + catalog_.PodName(pod.series, pod.copy, pod.replica);
}

PodStatus Journal::StatusOf(const PodRecord& pod) const {
  PodStatus status{.phase = pod.phase};
  if (pod.node != kNo<NodeId>) status.node = cluster_.nodes().Name(pod.node);
  if (pod.message != kNo<MessageId>) {
    status.reason = messages_[pod.message]->reason;
    status.message = messages_[pod.message]->message;
  }
  return status;
}

}  // namespace fakefleet
