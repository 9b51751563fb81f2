#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "reports/analysis/job_groups.h"
#include "reports/page/page.h"
#include "reports/store/reader.h"

// The parts of a run's report. RunSections gives them their ids.
namespace fakefleet {

// Allocation and the queue over time. Empty for a run that took no time.
page::Section TimeSection(const StoreReader& store, const StoredRun& run);
// How full each node was over time. Empty if no node has GPUs.
page::Section NodeMapSection(const StoreReader& store, const StoredRun& run);
// Slowdown by the nodes and racks that jobs spanned.
page::Section PlacementSection(const StoreReader& store, const StoredRun& run);

struct SizeWaits {
  JobGroup group;
  double p5_s = 0, p25_s = 0, p75_s = 0;
};

// In ascending order of size. Where there are many sizes, neighbours are joined, up to each power of two.
std::vector<SizeWaits> WaitsBySize(const JobOutcomes& outcomes);
page::Section WaitsSection(std::span<const SizeWaits> sizes);

// A row for each group, under the heading `what`.
page::Table GroupTable(const std::string& what, std::span<const JobGroup> groups);

// What a run's jobs did, as far as that tells one cause of a waste from another.
struct WasteEvidence {
  bool has_queues = false;       // Jobs name queues.
  bool half_starts = false;      // Some job held nodes while it waited for more.
  bool restarts = false;         // Some job was interrupted.
  bool spans_nodes = false;      // Some job ran on several nodes.
  bool shares_cards = false;     // Some job takes a part of a card.
  bool is_scattered = false;     // Jobs often waited while enough GPUs were free in all, some on partly used nodes.
  bool keeps_workers = false;    // Some pods outlived their job.
  bool has_broken_pods = false;  // Some were bound and never worked.
};

// From the jobs that ask for one resource of a mixed cluster, or from all if that is empty.
WasteEvidence ReadWasteEvidence(const StoreReader& store, const StoredRun& run, std::string_view resource);
using EvidenceSource = std::function<WasteEvidence(std::string_view resource)>;

// What might lessen that account of the ledger in this run, and whom it would cost. Requires an account of waste.
std::string AdviceAgainst(Metric account, const StoredRun& run, const WasteEvidence& evidence);

// What a reader should know first, in sentences.
std::vector<std::string> RunFindings(const StoredRun& run, std::span<const SizeWaits> sizes,
                                     const EvidenceSource& evidence);

}  // namespace fakefleet
