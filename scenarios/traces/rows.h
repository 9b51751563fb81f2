#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace fakefleet {

class RowCells;

inline constexpr std::int64_t kMostPerJob = 1'000'000;  // Of GPUs, and of pods.

// What some like pods of a job ask for together.
struct RowPart {
  std::int64_t gpus = 0;
  std::int32_t gpu_milli = 0;  // As in PodTemplate.
  std::int64_t pods = 0;       // 0: as few as the nodes allow, but no fewer than `nodes`.
  std::int64_t nodes = 1;
  std::optional<std::int64_t> cpu_milli, memory_bytes;
  std::string gpu_type;  // As a batch system names it: h100, or a100_1g.5gb. Empty: any.
  auto operator<=>(const RowPart&) const = default;

  // So many cards' worth: a part of one card if that will do, and else whole ones.
  void AskForCards(double cards);
};

// What a row asks for, as a whole job.
struct RowKind {
  std::vector<RowPart> parts;  // One, unless the job's nodes or cards differ.
  std::string models;          // Joined by bars. Empty: any.
  std::string namespace_name, queue, priority;
  auto operator<=>(const RowKind&) const = default;
};

// Gives each part that share of the `amount` of `whole` which it has of all their `weight`.
void ShareOut(const RowPart& whole, std::optional<std::int64_t> RowPart::* amount, std::span<RowPart> parts,
              std::int64_t RowPart::* weight);

// False, with a warning, for a job that its batch system never started, or for a run that was not its last.
bool HasRun(const RowCells& row);

// Replaces all of `kind`, whose memory serves for row after row.
void ReadKind(const RowCells& row, RowKind& kind);

// Replaces the parts by those of a PBS or Torque job: one for each sort of chunk, or of node, that it asked for.
void ReadPbsResources(const RowCells& row, std::vector<RowPart>& parts);

}  // namespace fakefleet
