#include <fmt/format.h>

#include <algorithm>

#include "models/core/check.h"
#include "sim/control/admission/api_admission.h"

namespace fakefleet {

void ApiAdmission::AddNeed(PodSeriesId series, std::int64_t pods, Need& need) const {
  for (const auto [counter, amount] : (*book_)[book_->TermsOf(series).charge]) {
    need[counter] += std::min(amount, kLargestAmount / pods) * pods;
  }
}

std::vector<QuotaLack> ApiAdmission::Lacks(const Need& need) const {
  std::vector<QuotaLack> lacks;
  for (const auto& [number, amount] : need) {
    const QuotaBook::Counter& counter = book_->counters()[number];
    if (counter.used + amount > counter.hard) lacks.push_back({counter, amount});
  }
  return lacks;
}

std::vector<RefusedPods> ApiAdmission::Refused() const {
  const Catalog& catalog = context_.catalog;
  std::vector<RefusedPods> all;
  for (const auto& [key, spell] : spells_) {
    const PodSeriesId series = key.second;
    const Role& role = *catalog[series].role;
    RefusedPods refused{.job = spell.job, .series = series, .role = &role, .is_retried = IsRetried(series)};
    std::uint32_t first = 0;
    for (const Role& earlier : catalog[catalog[series].job_series].job->roles) {
      if (&earlier == &role) break;
      first += earlier.replicas;
    }
    for (const auto& [serial, id] : spell.groups) {
      const Job& group = context_.jobs[id];
      for (std::uint32_t i = 0; IsActive(id, serial) && i < role.replicas; ++i) {
        if (group.pods[first + i] == kNo<PodId>) refused.replicas.push_back((group.index * role.replicas) + i);
      }
    }
    if (refused.replicas.empty()) continue;
    const std::string name = catalog.PodName(series, context_.jobs[spell.job].copy, refused.replicas.front());
    refused.example = catalog.NamespaceOf(series) + "/" + name;
    refused.has_flaw = !book_->TermsOf(series).flaw.empty();
    refused.lacks = spell.lacks;
    if (Need need; spell.waits_for_room) {
      AddNeed(series, std::ssize(refused.replicas), need);
      refused.lacks = Lacks(need);
      refused.message = book_->Refusal(series, name);
    }
    if (refused.message.empty()) refused.message = spell.message;
    all.push_back(std::move(refused));
  }
  return all;
}

std::vector<QuotaLack> ApiAdmission::LacksOfJob(std::span<const RefusedPods> refused) const {
  if (!refused.front().is_retried) return refused.front().lacks;
  Need need;
  for (const RefusedPods& pods : refused) AddNeed(pods.series, std::ssize(pods.replicas), need);
  const JobSeries& job = context_.catalog[context_.jobs[refused.front().job].series];
  for (std::size_t i = 0; i < job.job->roles.size(); ++i) {
    const Role& role = job.job->roles[i];
    const bool is_to_come = role.is_created_last && std::ranges::count(refused, &role, &RefusedPods::role) == 0;
    if (is_to_come && role.replicas > 0) AddNeed(job.RoleAt(i), role.replicas, need);
  }
  return Lacks(need);
}

std::vector<PodId> ApiAdmission::HoldersOf(std::span<const QuotaLack> lacks) const {
  const auto is_lacked = [&](const QuotaBook::Item& item) {
    const QuotaBook::Counter& counter = book_->counters()[item.counter];
    return std::ranges::any_of(lacks, [&](const QuotaLack& lack) {
      return lack.counter.quota == counter.quota && lack.counter.key == counter.key;
    });
  };
  std::vector<PodId> holders;
  for (const PodId id : IdsBelow<PodId>(is_charged_.size())) {
    if (is_charged_[id] == 0) continue;
    const ChargeId charge = book_->TermsOf(context_.cluster.pods()[id].series).charge;
    if (std::ranges::any_of((*book_)[charge], is_lacked)) holders.push_back(id);
  }
  return holders;
}

void ApiAdmission::WarnOfSplitJobs() const {
  std::set<JobId> warned;
  for (const RefusedPods& refused : Refused()) {
    const Job& job = context_.jobs[refused.job];
    if (job.existing == 0 || refused.lacks.empty() || !warned.insert(refused.job).second) continue;
    const bool relief_is_coming = std::ranges::any_of(HoldersOf(refused.lacks), [&](PodId pod) {
      const Job& holder = context_.jobs[context_.cluster.pods()[pod].job];
      return holder.is_working() && holder.duration != kForever;
    });
    if (relief_is_coming && context_.loop.has_foreground_timers()) continue;
    const QuotaBook::Counter& counter = refused.lacks.front().counter;
    context_.journal.WarnOfPod(
        "split",
        fmt::format("ResourceQuota {}/{} blocks job {} for good: it admits {} of the job's {} pods, which hold "
                    "their part of the quota and do no work",
                    counter.namespace_name, counter.quota->name, context_.journal.NameOf(refused.job), job.existing,
                    job.pods.size()));
  }
}

void ApiAdmission::Audit() const {
  if (!book_) return;
  Need used;
  for (const PodId id : IdsBelow<PodId>(is_charged_.size())) {
    const Pod& pod = context_.cluster.pods()[id];
    Check(is_charged_[id] == 0 || pod.state != PodState::kGone, "only a pod that exists uses quota");
    if (is_charged_[id] != 0) AddNeed(pod.series, 1, used);
  }
  for (std::size_t i = 0; i < book_->counters().size(); ++i) {
    const QuotaBook::Counter& counter = book_->counters()[i];
    const Amount sum = used[i] + AmountOf(counter.quota->unseen, counter.key) - book_->Uncounted(i);
    Check(counter.key == kPodObjects ? counter.used >= sum : counter.used == sum, "a quota's use is that of its pods");
  }
  const auto has_room = [this](const auto& line) { return book_->HasRoom(line.first.first); };
  Check(is_waking_ || next_retry_ != kNever || std::ranges::none_of(lines_, has_room),
        "a refused pod is retried once its quota has room");
}

}  // namespace fakefleet
