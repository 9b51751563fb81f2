#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_set>
#include <utility>
#include <vector>

#include "scenarios/document/input_file.h"
#include "scenarios/kube/api/names.h"
#include "scenarios/sized/gpu_mix.h"
#include "scenarios/traces/replay.h"
#include "scenarios/traces/trace_table.h"

namespace fakefleet {

// The traces of one input. No two of their jobs get the same name.
class Traces {
 public:
  // The first two must outlive it. `encoding` is that of the tables, as in ByteSource::AssumeEncoding.
  Traces(InputLog& log, Diagnostics& diagnostics, std::string encoding)
      : log_(&log), diagnostics_(&diagnostics), encoding_(std::move(encoding)) {}

  // A table among the inputs. A node list is added to `objects`, and a trace is kept for TakeInputs.
  void ReadInput(ByteSource& source, const std::string& file, KubeObjects& objects);
  // Those traces as workloads, named after their files.
  std::vector<Workload> TakeInputs(EntryNames& names, const WorkloadSurroundings& surroundings);

  // Reads the table of each entry of `workloads` that has a `trace`. Those of one file share their time 0.
  void ReadEntries(const Field& workloads);
  // The jobs of one of those entries.
  std::optional<Workload> TakeEntry(const Field& entry, const TemplateOverrides& overrides,
                                    const WorkloadSurroundings& surroundings);

  // Where the pods and controllers of a file that some entry replays are to be kept.
  std::vector<DumpedObject>& Dump(const std::string& file_identity) { return dumps_[file_identity]; }
  // The jobs of an entry that has a `replay`.
  std::optional<Workload> ReplayEntry(const Field& entry, const TemplateOverrides& overrides,
                                      const WorkloadSurroundings& surroundings);

 private:
  struct EntryTable {
    std::string file_identity;
    TraceTable table;
  };

  std::optional<EntryTable> ReadEntry(const Field& entry);
  Workload Complete(std::string name, std::vector<JobVariant> mix, Trace trace);
  Workload MakeWorkload(TraceTable table, const TemplateOverrides& overrides, const WorkloadSurroundings& surroundings);
  void MakeNamesUnique(Trace& trace, const Workload& workload);

  InputLog* log_;
  Diagnostics* diagnostics_;
  std::string encoding_;
  std::vector<std::pair<std::string, TraceTable>> inputs_;  // With their files.
  std::map<std::string, EntryTable> entries_;               // By the path of the entry.
  std::map<std::string, std::vector<DumpedObject>> dumps_;
  std::unordered_set<std::string> job_names_;  // NAMESPACE/NAME
};

// Whether an input is a table, by its file's extension or its first lines.
bool IsTable(const std::string& file, ByteSource& source);

// The name of a workload that states none: the stem of its file.
std::string NameAfterFile(const std::string& file, EntryNames& names);

}  // namespace fakefleet
