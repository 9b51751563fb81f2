#include "cli/sweep/shard.h"

#include <fmt/format.h>
#include <unistd.h>

#include "cli/command.h"
#include "models/core/ascii.h"

namespace fakefleet {
namespace {

constexpr std::string_view kOverride = "give --shard I/N, or --shard none to run the whole sweep here";
constexpr const char* kJobIndex = "JOB_COMPLETION_INDEX";

// What mpirun, Slurm and Kubernetes tell a process about its fellows.
class Launcher {
 public:
  explicit Launcher(const Environment& environment) : environment_(&environment) {}

  // An array task or a Job's pod may itself start several ranks.
  [[nodiscard]] Shard Find() const {
    const Shard task = Has("SLURM_ARRAY_TASK_ID") ? ArrayTask() : JobPod();
    const Shard rank = Rank();
    return {.index = (task.index * rank.count) + rank.index, .count = task.count * rank.count};
  }

  [[nodiscard]] std::optional<std::uint64_t> Number(const char* name) const {
    if (!Has(name)) return std::nullopt;
    const std::string_view text = (*environment_)(name);
    if (const auto number = ascii::ParseInteger<std::uint32_t>(text)) return *number;
    throw UsageError(fmt::format("{} is '{}', which is not a whole number; {}", name, text, kOverride));
  }

 private:
  [[nodiscard]] bool Has(const char* name) const {
    const char* value = (*environment_)(name);
    return value != nullptr && *value != '\0';
  }

  [[nodiscard]] Shard Pair(const char* index_name, const char* count_name) const {
    const std::uint64_t index = Number(index_name).value_or(0);
    const std::optional<std::uint64_t> count = Number(count_name);
    if (!count) throw UsageError(fmt::format("{} is set, but {} is missing; {}", index_name, count_name, kOverride));
    if (index >= *count) {
      throw UsageError(
          fmt::format("{} is {}, which is not below {}, {}; {}", index_name, index, count_name, *count, kOverride));
    }
    return {.index = index, .count = *count};
  }

  [[nodiscard]] Shard Rank() const {
    if (Has("OMPI_COMM_WORLD_RANK")) return Pair("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE");
    // Slurm's pmi2 gives that shell a PMI_RANK too. Only an mpirun started from it adds a local rank.
    if (IsInSlurmTerminal() && !Has("MPI_LOCALRANKID")) return {};
    if (Has("PMI_RANK")) return Pair("PMI_RANK", "PMI_SIZE");
    if (!Has("SLURM_PROCID") || IsSlurmScript()) return {};
    if (Has("SLURM_STEP_NUM_TASKS")) return Pair("SLURM_PROCID", "SLURM_STEP_NUM_TASKS");
    return Has("SLURM_NTASKS") ? Pair("SLURM_PROCID", "SLURM_NTASKS") : Shard{};
  }

  // A batch script or salloc's shell is task 0 of all that were allocated, although no other is running.
  [[nodiscard]] bool IsSlurmScript() const {
    constexpr std::uint64_t kFirstReservedStep = 0xfffffff0;
    return Has("SLURM_JOB_ID") && Number("SLURM_PROCID") == 0U &&
           Number("SLURM_STEP_ID").value_or(kFirstReservedStep) >= kFirstReservedStep;
  }

  // The shell of `srun --pty` is task 0, and the other tasks' shells have exited. An srun started from it passes
  // SLURM_PTY_PORT on, but then this process is a task itself.
  [[nodiscard]] bool IsInSlurmTerminal() const {
    return Has("SLURM_PTY_PORT") && Number("SLURM_PROCID") == 0U &&
           Number("SLURM_TASK_PID") != static_cast<std::uint64_t>(getpid());
  }

  [[nodiscard]] Shard ArrayTask() const {
    const std::uint64_t id = Number("SLURM_ARRAY_TASK_ID").value_or(0);
    const std::uint64_t first = Number("SLURM_ARRAY_TASK_MIN").value_or(0);
    const std::uint64_t step = Number("SLURM_ARRAY_TASK_STEP").value_or(1);
    const std::optional<std::uint64_t> count = Number("SLURM_ARRAY_TASK_COUNT");
    if (!count) {
      throw UsageError(fmt::format("SLURM_ARRAY_TASK_ID is set, but SLURM_ARRAY_TASK_COUNT is missing; {}", kOverride));
    }
    const std::uint64_t last = first + ((*count - 1) * step);
    if (*count == 0 || step == 0 || id < first || id > last || (id - first) % step != 0 ||
        Number("SLURM_ARRAY_TASK_MAX").value_or(last) != last) {
      throw UsageError(fmt::format("this Slurm array's tasks are not an even range such as 0-7; {}", kOverride));
    }
    return {.index = (id - first) / step, .count = *count};
  }

  [[nodiscard]] Shard JobPod() const {
    if (!Has(kJobIndex)) return {};
    if (Has("JOB_COMPLETIONS")) return Pair(kJobIndex, "JOB_COMPLETIONS");
    throw UsageError(
        "this is a pod of an Indexed Job, but Kubernetes does not tell it how many there are; set JOB_COMPLETIONS to "
        "the Job's spec.completions, or give --shard /N (--shard none runs the whole sweep here)");
  }

  const Environment* environment_;
};

Shard ParseShard(std::string_view text, const Launcher& launcher) {
  const std::size_t slash = text.find('/');
  const auto count =
      slash == std::string_view::npos ? std::nullopt : ascii::ParseInteger<std::uint32_t>(text.substr(slash + 1));
  std::optional<std::uint64_t> index = ascii::ParseInteger<std::uint32_t>(text.substr(0, slash));
  if (slash == 0 && count) {
    index = launcher.Number(kJobIndex);
    if (!index) throw UsageError(fmt::format("--shard {} needs {}, which is not set; give I/N", text, kJobIndex));
  }
  if (!index || !count || *count == 0) {
    throw UsageError(fmt::format("--shard cannot be '{}'; write I/N, as in 0/4 for the first of four", text));
  }
  if (*index >= *count) {
    throw UsageError(
        fmt::format("--shard: there is no shard {} of {}; they go from 0 to {}", *index, *count, *count - 1));
  }
  return {.index = *index, .count = *count};
}

}  // namespace

std::optional<Shard> FindShard(const std::optional<std::string>& flag, const Environment& environment) {
  const Launcher launcher(environment);
  if (flag) return *flag == "none" ? std::nullopt : std::optional(ParseShard(*flag, launcher));
  const Shard shard = launcher.Find();
  return shard.count > 1 ? std::optional(shard) : std::nullopt;
}

std::string ShardPath(std::string_view database, std::string_view label) {
  const std::size_t name = database.rfind('/') + 1;  // 0 if there is no folder.
  std::size_t dot = database.rfind('.');
  if (dot == std::string_view::npos || dot <= name) dot = database.size();
  return fmt::format("{}-{}{}", database.substr(0, dot), label, database.substr(dot));
}

}  // namespace fakefleet
