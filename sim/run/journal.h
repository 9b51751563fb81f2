#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "models/results/records.h"
#include "models/results/snapshot.h"
#include "sim/run/catalog.h"
#include "sim/run/job.h"

namespace fakefleet {

// The run's side of the Recorder: it names things, and sends each text once.
class Journal {
 public:
  using PodListener = std::function<void(const PodRecord&)>;

  // All must outlive it.
  Journal(Recorder& recorder, const Cluster& cluster, const Catalog& catalog, const JobTable& jobs,
          const EventLoop& loop);

  [[nodiscard]] Recorder& recorder() const { return recorder_; }
  MessageId Intern(std::string_view reason, std::string_view message);
  void Event(std::string object, std::string_view reason, std::string message);
  // Each text is kept once.
  void Warn(const std::string& text);
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

  // The pod's one row, when it or the run ends.
  void Write(PodId id, PodPhase phase, bool is_whole_job);
  void Write(const PodRecord& record);
  void Listen(PodListener listener) { listeners_.push_back(std::move(listener)); }

  // NAMESPACE/NAME
  [[nodiscard]] std::string NameOf(PodId id) const;
  [[nodiscard]] std::string NameOf(const PodRecord& pod) const;
  [[nodiscard]] PodStatus StatusOf(const PodRecord& pod) const;

 private:
  using Text = std::pair<std::string, std::string>;

  Recorder& recorder_;
  const Cluster& cluster_;
  const Catalog& catalog_;
  const JobTable& jobs_;
  const EventLoop& loop_;
  std::map<Text, MessageId> message_ids_;
  IdVector<MessageId, const Text*> messages_;
  std::vector<std::string> warnings_;
  std::vector<PodListener> listeners_;
};

}  // namespace fakefleet
