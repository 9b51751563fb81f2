#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "models/results/records.h"
#include "models/scenario/snapshot.h"
#include "sim/cluster/catalog.h"
#include "sim/cluster/job.h"
#include "sim/ledger/waits.h"

namespace fakefleet {

// The run's side of the Recorder: it names things, and sends each text once.
class Journal {
 public:
  using PodListener = std::function<void(const PodRecord&)>;

  // All must outlive it.
  Journal(Recorder& recorder, const Cluster& cluster, const Catalog& catalog, const JobTable& jobs, const Waits& waits,
          const EventLoop& loop);

  [[nodiscard]] Recorder& recorder() const { return recorder_; }
  // `advice` is for `explain`, and is not stored.
  MessageId Intern(std::string_view reason, std::string_view message, std::string_view advice = {});
  // Empty if there is none.
  [[nodiscard]] std::string_view AdviceFor(MessageId message) const {
    return message == kNo<MessageId> ? std::string_view{} : messages_[message]->advice;
  }
  void Event(std::string object, std::string_view reason, std::string message);
  // Each text is kept once.
  void Warn(const std::string& text);
  // Of the warnings about pods or jobs that share a `cause`, the first is kept, with their number.
  void WarnOfPod(const std::string& cause, const std::string& text);
  [[nodiscard]] std::vector<std::string> warnings() const;

  // The pod's one row, when it or the run ends.
  void Write(PodId id, PodPhase phase, bool is_whole_job);
  void Write(const PodRecord& record);
  void Listen(PodListener listener) { listeners_.push_back(std::move(listener)); }

  // NAMESPACE/NAME
  [[nodiscard]] std::string NameOf(JobId id) const;
  [[nodiscard]] std::string NameOf(PodId id) const;
  [[nodiscard]] std::string NameOf(const PodRecord& pod) const;
  [[nodiscard]] PodStatus StatusOf(const PodRecord& pod) const;

 private:
  struct Text {
    std::string reason, message, advice;
    auto operator<=>(const Text&) const = default;
  };

  Recorder& recorder_;
  const Cluster& cluster_;
  const Catalog& catalog_;
  const JobTable& jobs_;
  const Waits& waits_;
  const EventLoop& loop_;
  std::map<Text, MessageId> message_ids_;
  IdVector<MessageId, const Text*> messages_;
  std::vector<std::string> warnings_;
  std::map<std::string, std::pair<std::string, std::size_t>> pod_warnings_;
  std::vector<PodListener> listeners_;
};

}  // namespace fakefleet
