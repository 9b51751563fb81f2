#include "sim/cluster/copy_names.h"

#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "sim/cluster/cluster.h"

namespace fakefleet {
namespace {

// No label that users can write has these.
constexpr char kAliasMark = '#', kNamelessMark = '?';

// Whether a pod must go beside others that are not like it. A name may then let it in where it was refused.
bool FollowsOtherPods(const Role& role) {
  return std::ranges::any_of(role.pod->affinity.required, [&](const PodAffinityTerm& term) {
    return term.selector && !term.selector->Matches(role.pod->labels);
  });
}

}  // namespace

CopyNames::CopyNames(Cluster& cluster, const Scenario& scenario) : cluster_(cluster) {
  for (auto& [workload, names] : FindNameLabels(scenario)) {
    if (!names.are_selected) continue;
    Source& source =
        workloads_[workload] = {.names = names,
                                .nameless = workload->name + kNamelessMark,
                                .is_named_at_once = std::ranges::any_of(workload->job->roles, FollowsOtherPods)};
    for (const Label& label : names.labels) source.names.labels.emplace(label.first, source.nameless);
  }
}

void CopyNames::Enrol(PodId pod, const Workload& workload, std::uint32_t number) {
  const auto source = workloads_.find(&workload);
  if (source == workloads_.end()) return;
  const auto [entry, is_new] = copies_.try_emplace({&workload, number});
  Copy& copy = entry->second;
  if (is_new) {
    copy = {.source = &source->second, .name = fmt::format("{}-{}", workload.name, number)};
    if (workload.count != 1U && !copy.source->names.asked_for.contains(copy.name)) {
      copy.name = copy.source->nameless;
      if (copy.source->is_named_at_once) Borrow(copy);
    }
  }
  copy_of_[pod] = {entry, copy.pods.size()};
  copy.pods.push_back(pod);
  Reshape(pod, copy);
}

void CopyNames::Withdraw(PodId pod) {
  const auto entry = copy_of_.find(pod);
  if (entry == copy_of_.end()) return;
  const auto [place, position] = entry->second;
  Copy& copy = place->second;
  copy_of_.at(copy.pods.back()).position = position;
  copy.pods[position] = copy.pods.back();
  copy.pods.pop_back();
  copy_of_.erase(entry);
  if (!copy.pods.empty()) return;
  if (copy.alias != kNo<AliasId>) {
    bearers_[copy.alias] = nullptr;
    copy.source->spare.push_back(copy.alias);
  }
  copies_.erase(place);
}

void CopyNames::Borrow(Copy& copy) {
  std::vector<AliasId>& spare = copy.source->spare;
  if (spare.empty()) spare.push_back(bearers_.Add(nullptr));
  copy.alias = spare.back();
  spare.pop_back();
  bearers_[copy.alias] = &copy;
  copy.name = fmt::format("{}{}", kAliasMark, Index(copy.alias));
}

void CopyNames::Reshape(PodId pod, const Copy& copy) {
  Pod& member = cluster_.pods()[pod];
  member.shape = cluster_.OwnShape(pod, member.shape);
  member.is_nameless = copy.name == copy.source->nameless;
}

void CopyNames::Name(PodId pod) {
  Copy& copy = copy_of_.at(pod).copy->second;
  Borrow(copy);
  copy.is_announced = false;
  for (const PodId member : copy.pods) {
    Reshape(member, copy);
    renamed_jobs_.push_back(cluster_.pods()[member].job);
  }
}

void CopyNames::WithoutNaming(PodId pod, const std::function<void()>& ask) {
  std::vector<std::pair<PodId, ShapeId>> nameless;
  if (cluster_.pods()[pod].is_nameless) {
    for (const PodId member : copy_of_.at(pod).copy->second.pods) {
      nameless.emplace_back(member, cluster_.pods()[member].shape);
    }
  }
  ask();
  if (nameless.empty() || cluster_.pods()[pod].is_nameless) return;
  Copy& copy = copy_of_.at(pod).copy->second;
  bearers_[copy.alias] = nullptr;
  copy.source->spare.push_back(copy.alias);
  copy = {.source = copy.source, .name = copy.source->nameless, .pods = std::move(copy.pods)};
  for (const auto& [member, shape] : nameless) {
    cluster_.pods()[member].shape = shape;
    cluster_.pods()[member].is_nameless = true;
    renamed_jobs_.pop_back();
  }
}

std::span<const PodId> CopyNames::Announce(PodId pod) {
  const auto entry = copy_of_.find(pod);
  if (entry == copy_of_.end() || std::exchange(entry->second.copy->second.is_announced, true)) return {};
  return entry->second.copy->second.pods;
}

ShapeId CopyNames::OwnShape(PodId pod, ShapeId shape) {
  const auto member = copy_of_.find(pod);
  if (member == copy_of_.end()) return shape;
  const Copy& copy = member->second.copy->second;
  const auto [entry, is_new] = renamed_.try_emplace({shape, copy.name});
  if (is_new) {
    const Shape& before = cluster_.shapes()[shape];
    entry->second = cluster_.InternShape(
        std::make_shared<const PodTemplate>(WithName(*before.pod, copy.source->names.labels, copy.name)),
        before.namespace_name, copy.alias);
  }
  return entry->second;
}

std::span<const PodId> CopyNames::PodsOf(AliasId alias) const {
  return bearers_[alias] == nullptr ? std::span<const PodId>{} : bearers_[alias]->pods;
}

bool CopyNames::RequiresOwnAlias(const std::optional<LabelSelector>& selector) {
  return selector && std::ranges::any_of(selector->requirements, [](const Requirement& requirement) {
           return requirement.op == SelectorOperator::kIn && requirement.values.size() == 1 &&
                  requirement.values.front().starts_with(kAliasMark);
         });
}

}  // namespace fakefleet
