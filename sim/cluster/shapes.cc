#include "sim/cluster/shapes.h"

#include <algorithm>

namespace fakefleet {
namespace {

bool Ignores(const SchedulerProfile& profile, const std::string& resource) {
  const auto lists = [](const std::vector<std::string>& list, std::string_view name) {
    return std::ranges::find(list, name) != list.end();
  };
  return IsExtendedResource(resource) &&
         (lists(profile.ignored_resources, resource) ||
          lists(profile.ignored_resource_groups, std::string_view(resource).substr(0, resource.find('/'))));
}

std::vector<HostPort> PortsOf(const PodTemplate& pod) {
  std::vector<HostPort> ports;
  for (const Container& container : pod.containers) {
    if (container.kind == ContainerKind::kInit) continue;
    ports.insert(ports.end(), container.host_ports.begin(), container.host_ports.end());
  }
  return ports;
}

std::string WithTag(const std::string& image) {
  const std::size_t last = image.find_last_of(":/");
  return last != std::string::npos && image[last] == ':' ? image : image + ":latest";
}

}  // namespace

Amount Shape::Booked(ResourceId resource) const {
  const auto found = std::ranges::find(booked, resource, &ResourceAmount::resource);
  return found == booked.end() ? Amount{} : found->amount;
}

Shapes::Shapes(const SchedulerConfig& config, ResourceTable& resources, const Nodes& nodes)
    : config_(config), resources_(resources), nodes_(nodes) {
  for (const SchedulerProfile& profile : config.profiles) {
    for (const WeightedResource& scored : profile.scored_resources) resources.Intern(scored.name);
    for (const std::string& balanced : profile.balanced_resources) resources.Intern(balanced);
  }
}

void Shapes::NoteTemplate(const PodTemplate& pod) {
  lowest_priority_ = std::min(lowest_priority_, pod.priority);
  highest_priority_ = std::max(highest_priority_, pod.priority);
  const auto note = [&](const std::optional<LabelSelector>& selector) {
    if (!selector) return;
    any_selector_ = true;
    for (const Requirement& requirement : selector->requirements) selected_labels_.insert(requirement.key);
  };
  for (const PodAffinity* affinity : {&pod.affinity, &pod.anti_affinity}) {
    for (const PodAffinityTerm& term : affinity->required) note(term.selector);
    for (const PodAffinityTerm& term : affinity->preferred) note(term.selector);
  }
  for (const SpreadConstraint& constraint : pod.spread) {
    note(constraint.selector);
    selected_labels_.insert(constraint.match_label_keys.begin(), constraint.match_label_keys.end());
  }
  note(pod.siblings);
}

const SchedulerProfile& Shapes::ProfileFor(const PodTemplate& pod) const {
  const auto named = std::ranges::find(config_.profiles, pod.scheduler_name, &SchedulerProfile::name);
  return named == config_.profiles.end() ? config_.profiles.front() : *named;
}

NodeRulesId Shapes::InternRules(const PodTemplate& pod, const SchedulerProfile& profile) {
  NodeRules rules{.profile = &profile};
  // A pod that names its node is never filtered, and a dump has thousands whose rules differ only in that name.
  if (pod.node_name.empty()) {
    rules.selector = pod.node_selector;
    rules.affinity = pod.node_affinity;
    rules.tolerations = pod.tolerations;
    rules.needs_whole_cards = pod.needs_whole_cards && AmountOf(TotalRequests(pod), kNvidiaGpu) > Amount{};
    for (const Container& container : pod.containers) {
      if (nodes_.have_images()) rules.images.push_back(WithTag(container.image));
    }
  }
  const auto [entry, is_new] = rules_ids_.try_emplace(
      {profile.name, rules.selector, rules.affinity, rules.tolerations, rules.images, rules.needs_whole_cards});
  if (is_new) entry->second = rules_.Add(std::make_unique<const NodeRules>(std::move(rules)));
  return entry->second;
}

std::optional<CardDemand> Shapes::GpuDemand(const PodTemplate& pod) const {
  const std::int64_t cards = nodes_.share_gpus() ? AmountOf(TotalRequests(pod), kNvidiaGpu).value : 0;
  if (cards == 0) return std::nullopt;
  return CardDemand{.cards = static_cast<std::uint32_t>(std::min<std::int64_t>(cards, 1 << 20)),
                    .each = {{std::string(kGpuMilli), pod.gpu_milli > 0 ? Amount{pod.gpu_milli} : kMilliPerCard}}};
}

std::vector<ResourceAmount> Shapes::Booking(const PodTemplate& pod) {
  const Resources non_zero = NonZeroRequests(pod);
  std::vector<ResourceAmount> booked{{ResourceId::kPodsId, Amount{1}},
                                     {ResourceId::kNonZeroCpuId, AmountOf(non_zero, kCpu)},
                                     {ResourceId::kNonZeroMemoryId, AmountOf(non_zero, kMemory)}};
  Resources requests = TotalRequests(pod);
  if (const std::optional<CardDemand> gpus = GpuDemand(pod)) {
    requests[std::string(kGpuMilli)] = gpus->each.begin()->second * gpus->cards;
    if (pod.gpu_milli > 0) requests.erase(std::string(kNvidiaGpu));
  }
  for (const auto& [name, amount] : requests) {
    if (amount > Amount{} && name != kPods) booked.push_back({resources_.Intern(name), amount});
  }
  return booked;
}

std::vector<ResourceAmount> Shapes::Required(const Shape& shape) const {
  if (!shape.profile->filters[Plugin::kNodeResourcesFit]) return {};
  std::vector<ResourceAmount> required = shape.booked;
  std::erase_if(required, [&](const ResourceAmount& need) {
    return IsNonZeroTwin(need.resource) || Ignores(*shape.profile, resources_.Name(need.resource));
  });
  return required;
}

ShapeId Shapes::Intern(const std::shared_ptr<const PodTemplate>& pod, const std::string& namespace_name,
                       AliasId alias) {
  const SchedulerProfile& profile = ProfileFor(*pod);
  Key key{.rules = InternRules(*pod, profile),
          .booked = Booking(*pod),
          .priority = pod->priority,
          .may_preempt = pod->may_preempt,
          .namespace_name = any_selector_ ? namespace_name : "",
          .ports = PortsOf(*pod),
          .card_demands = nodes_.have_managed_cards() ? IntelCardDemands(*pod) : std::vector<CardDemand>{},
          .affinity = pod->affinity,
          .anti_affinity = pod->anti_affinity,
          .spread = pod->spread,
          .siblings = pod->siblings};
  if (auto gpus = GpuDemand(*pod)) key.card_demands = {std::move(*gpus)};
  for (const auto& label : pod->labels) {
    if (selected_labels_.contains(label.first)) key.labels.insert(label);
  }
  const auto [entry, is_new] = shape_ids_.try_emplace(std::move(key));
  if (is_new) {
    Shape shape{.pod = pod,
                .namespace_name = namespace_name,
                .profile = &profile,
                .rules = entry->first.rules,
                .alias = alias,
                .priority = pod->priority,
                .booked = entry->first.booked,
                .ports = entry->first.ports};
    shape.required = Required(shape);
    for (const CardDemand& demand : entry->first.card_demands) {
      std::vector<Amount>& each = shape.card_demands.emplace_back(demand.cards).each;
      for (const std::string_view resource : kCardResources) each.push_back(AmountOf(demand.each, resource));
    }
    entry->second = shapes_.Add(std::make_unique<const Shape>(std::move(shape)));
  }
  return entry->second;
}

}  // namespace fakefleet
