#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "models/core/amount.h"
#include "models/core/ids.h"
#include "models/core/time.h"
#include "models/kube/pod.h"

// What a run reports. Text is sent once and then referred to by id, so a pod costs a few integers.
// A time of kNever means that the thing has not happened.
namespace fakefleet {

// Nodes `first` to `first + count - 1`. If numbered, they are NAME-0, NAME-1, ...
struct NodeSeriesRecord {
  NodeId first{};
  std::uint32_t count = 1;
  std::string name;
  bool numbered = false;
  GpuShare gpus_each;
};

// Like jobs. If numbered, copy C is NAME-C.
struct JobSeriesRecord {
  JobSeriesId id{};
  std::string namespace_name, name;
  bool numbered = false;
  std::string kind;
  std::string workload;  // Empty unless the jobs come from a Scenario's `workloads`.
  std::string queue;     // May be empty.
  GpuShare gpus;         // What each job asks for.
  std::string resource;  // The GPU resource of which it asks for most. It may be empty if the run has only one.
};

// A job whose name is not its series' name and its number, as in a trace.
struct JobNameRecord {
  JobSeriesId series{};
  std::uint32_t copy = 0;
  std::string_view name;
};

// Like pods of a job series. Each is named JOB + suffix, then "-REPLICA" if indexed; or else `own_name`, if it has one.
struct PodSeriesRecord {
  PodSeriesId id{};
  JobSeriesId job_series{};
  std::string suffix;
  bool indexed = false;
  std::string own_name;
};

struct DeviceRecord {
  std::string resource;
  std::string device;  // Unique for its resource within a node.
  std::string card;    // The physical one; empty if there is none.
};

// Devices that one pod holds. Pods on different nodes share a set if their devices have the same names.
struct DeviceSetRecord {
  DeviceSetId id{};
  std::vector<DeviceRecord> devices;
};

struct MessageRecord {
  MessageId id{};
  std::string reason, message;  // Either may be empty.
};

// Sent when the pod ends, or else when the run does. Its devices are held from `bound` to `finished`.
struct PodRecord {
  PodSeriesId series{};
  std::uint32_t copy = 0, replica = 0;
  NodeId node = kNo<NodeId>;
  PodPhase phase = PodPhase::kPending;
  // The pod is the whole of its job, which gets no JobRecord: the job's state is this phase, and its times are these.
  bool is_whole_job = false;
  MessageId message = kNo<MessageId>;
  DeviceSetId devices = kNo<DeviceSetId>;
  SimTime submitted{}, bound = kNever, finished = kNever;
  std::optional<Duration> wait;  // Only if it is the whole job: as in a JobRecord.
};

// A job is in the warmup if it was submitted before the warmup's end.
struct JobRecord {
  JobSeriesId series{};
  std::uint32_t copy = 0;
  PodPhase state = PodPhase::kPending;
  std::uint32_t nodes = 0, racks = 0, restarts = 0;  // Nodes without a rack label count as one rack.
  SimTime submitted{}, started = kNever, finished = kNever;
  std::optional<double> throughput, slowdown;
  // All the time that it was queued, up to its end or the run's. A DaemonSet has none, and nor has a job that was
  // placed before the start and never had to queue.
  std::optional<Duration> wait;
};

// Something out of the ordinary.
struct EventRecord {
  SimTime time{};
  std::string object;  // pod/NAMESPACE/NAME, job/NAMESPACE/NAME or node/NAME
  std::string reason, message;
};

struct SampleRecord {
  SimTime time{};
  std::string name;
  double value = 0;
};

// The name of the samples that count one GPU resource. Only a run that has several records them.
inline std::string SampleNameFor(std::string_view name, std::string_view resource) {
  return std::string(name).append("{").append(resource).append("}");
}

// Receives one run's records, on the run's thread. A record comes after every record whose id it mentions.
class Recorder {
 public:
  virtual ~Recorder() = default;
  virtual void Record(const NodeSeriesRecord& nodes) = 0;
  virtual void Record(const JobSeriesRecord& jobs) = 0;
  virtual void Record(const JobNameRecord& /*name*/) {}
  virtual void Record(const PodSeriesRecord& pods) = 0;
  virtual void Record(const DeviceSetRecord& devices) = 0;
  virtual void Record(const MessageRecord& message) = 0;
  virtual void Record(const PodRecord& pod) = 0;
  virtual void Record(const JobRecord& job) = 0;
  virtual void Record(const EventRecord& event) = 0;
  virtual void Record(const SampleRecord& sample) = 0;
};

// Keeps nothing.
class NullRecorder : public Recorder {
 public:
  void Record(const NodeSeriesRecord& /*nodes*/) override {}
  void Record(const JobSeriesRecord& /*jobs*/) override {}
  void Record(const JobNameRecord& /*name*/) override {}
  void Record(const PodSeriesRecord& /*pods*/) override {}
  void Record(const DeviceSetRecord& /*devices*/) override {}
  void Record(const MessageRecord& /*message*/) override {}
  void Record(const PodRecord& /*pod*/) override {}
  void Record(const JobRecord& /*job*/) override {}
  void Record(const EventRecord& /*event*/) override {}
  void Record(const SampleRecord& /*sample*/) override {}
};

struct PodStatus {
  PodPhase phase = PodPhase::kPending;
  std::string node, reason, message;
};

}  // namespace fakefleet
