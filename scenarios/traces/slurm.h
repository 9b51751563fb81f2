#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "scenarios/tables/table.h"
#include "scenarios/traces/rows.h"

// The notations of Slurm's accounting, and the rows that sacct prints. Each Parse function returns nothing for text of
// another form.
namespace fakefleet {

// Bytes, from a number with one of K, M, G, T and P, which are powers of 1024. Without one it is M.
std::optional<std::int64_t> ParseSlurmMemory(std::string_view text);

// A count that sacct may have shortened: 1K is 1024, and 1.50K is 1536.
std::optional<std::int64_t> ParseSlurmCount(std::string_view text);

// The resources that are parts of a GPU.
inline constexpr std::array<std::string_view, 2> kSlurmShares = {"shard", "mps"};

// What a whole job holds.
struct SlurmResources {
  std::optional<std::int64_t> cpus, memory_bytes, nodes;
  std::int64_t gpus = 0;                                                // A MIG slice counts as one.
  std::vector<std::pair<std::string_view, std::int64_t>> gpus_by_type;  // In the parsed text. Some may have no type.
  std::array<std::int64_t, kSlurmShares.size()> shares{};
};

// TRES, as in cpu=8,mem=64G,node=1,gres/gpu=2, or the older GRES, as in gpu:v100:2.
std::optional<SlurmResources> ParseSlurmResources(std::string_view text);

// Completes the one part that the row's plain columns gave, and splits it if its GPUs are of several types.
void ReadSlurmResources(const RowCells& row, std::vector<RowPart>& parts);

// sacct lists the steps of a job below it, and they hold nothing more. This tells them from jobs.
class SlurmSteps {
 public:
  // The row must outlive it.
  explicit SlurmSteps(const RowCells& row);

  // To be asked of every row in turn.
  bool IsStep();

 private:
  bool LooksLikeStep();

  const RowCells& row_;
  std::optional<TableColumn> of_jobs_, of_steps_, name_;  // The first two are empty in the other sort of row.
  bool has_steps_ = false, follows_step_ = false;
  std::string job_resources_, job_end_, last_submit_;
};

}  // namespace fakefleet
