#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <ranges>

#include "sim/policy/disciplines/disciplines.h"
#include "sim/policy/disciplines/orders/displacing_discipline.h"

namespace fakefleet {
namespace {

// The service with which a gang leaves the first queue, and the second.
constexpr std::array<Duration, 2> kLimits = {std::chrono::seconds{3250}, std::chrono::seconds{7200}};

// Each queue has two sections: the gangs that ran at the last hand-out, and then the waiting ones and the newly
// demoted. Service is the time for which a gang has held nodes. Lost work does not lessen it, so the order comes to
// rest.
class LeastAttained : public DisplacingDiscipline {
 public:
  LeastAttained(const PolicyContext& context, Placement& placement, bool counts_gpus)
      : DisplacingDiscipline(context, placement), counts_gpus_(counts_gpus) {}

 private:
  using Due = std::pair<SimTime, std::uint32_t>;  // Gangs that move together go in order of arrival.

  struct Account {
    std::size_t queue = 0;
    bool is_in_front = false;
    std::int64_t place = 0;
    double service = 0;  // In ticks times its weight, up to `since`.
    double weight = 0;
    SimTime since{}, demotion = kNever;
  };

  [[nodiscard]] Rank WaitingRank(GangId id) const override {
    const Account& account = accounts_[id];
    return {.key = static_cast<double>(account.queue), .tier = account.is_in_front ? 0.0 : 1.0, .tie = account.place};
  }

  void OnOpened(GangId id) override {
    DisplacingDiscipline::OnOpened(id);
    accounts_.Reach(id) = {.place = ++back_};
  }

  void OnRunning(GangId id) override {
    DisplacingDiscipline::OnRunning(id);
    Account& account = accounts_[id];
    account.since = now();
    account.weight = counts_gpus_ ? Cards(gangs()[id].placed_gpus) : 1;
    ScheduleDemotion(id);
  }

  void OnStopped(GangId id) override {
    DisplacingDiscipline::OnStopped(id);
    Account& account = accounts_[id];
    account.service += account.weight * static_cast<double>((now() - account.since).count());
    demotions_.erase({std::exchange(account.demotion, kNever), gangs()[id].arrival});
    // One that a fault has stopped goes where a displaced one would.
    if (gangs()[id].placed.empty() && account.is_in_front) Move(id, /*to_front_section=*/false, --front_);
  }

  void ScheduleDemotion(GangId id) {
    Account& account = accounts_[id];
    account.demotion = kNever;
    if (account.queue == kLimits.size() || account.weight == 0 || IsPinned(id)) return;
    const double ticks = (static_cast<double>(kLimits[account.queue].count()) - account.service) / account.weight;
    account.demotion = std::max(now(), account.since + Duration{static_cast<Duration::rep>(std::ceil(ticks))});
    demotions_.emplace(Due{account.demotion, gangs()[id].arrival}, id);
  }

  void Move(GangId id, bool to_front_section, std::int64_t place) {
    accounts_[id].is_in_front = to_front_section;
    accounts_[id].place = place;
  }

  void Decide() override {
    while (!demotions_.empty() && demotions_.begin()->first.first <= now()) {
      const GangId id = demotions_.extract(demotions_.begin()).mapped();
      ++accounts_[id].queue;
      Move(id, /*to_front_section=*/false, ++back_);
      Rerank(id);
      ScheduleDemotion(id);
      advancing_.push_back(id);
    }
    DisplacingDiscipline::Decide();
    if (demotions_.empty()) return;
    const SimTime next = demotions_.begin()->first.first;
    if (alarm_ <= now() || next < alarm_) WakeAt(alarm_ = next);
  }

  // Puts the running gangs of each queue before its waiting ones, stably.
  void Rearrange(std::span<const GangId> starting, std::span<const GangId> displaced) override {
    std::erase_if(advancing_, [&](GangId id) { return std::ranges::find(displaced, id) != displaced.end(); });
    advancing_.insert(advancing_.end(), starting.begin(), starting.end());
    std::ranges::sort(advancing_, {}, [this](GangId id) { return accounts_[id].place; });
    for (const GangId id : advancing_) {
      if (accounts_[id].is_in_front) continue;
      Move(id, /*to_front_section=*/true, ++back_);
      if (!gangs()[id].placed.empty()) Rerank(id);
    }
    advancing_.clear();
    for (const GangId id : std::views::reverse(displaced)) {
      if (accounts_[id].is_in_front) Move(id, /*to_front_section=*/false, --front_);
    }
  }

  bool counts_gpus_;
  IdVector<GangId, Account> accounts_;
  std::map<Due, GangId> demotions_;
  std::vector<GangId> advancing_;  // Running gangs that are not yet in their queue's front section.
  std::int64_t front_ = 0, back_ = 0;
  SimTime alarm_{};
};

}  // namespace

std::unique_ptr<Discipline> MakeLas(const PolicyContext& context, Placement& placement) {
  return std::make_unique<LeastAttained>(context, placement, /*counts_gpus=*/false);
}

std::unique_ptr<Discipline> MakeLasGpu(const PolicyContext& context, Placement& placement) {
  return std::make_unique<LeastAttained>(context, placement, /*counts_gpus=*/true);
}

}  // namespace fakefleet
