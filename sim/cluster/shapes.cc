#include "sim/cluster/shapes.h"

#include <algorithm>

#include "fake_devices/vendor.h"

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
    if (pod.needs_whole_cards && AmountOf(TotalRequests(pod), pod.gpu_resource) > Amount{}) {
      rules.whole_cards_of = pod.gpu_resource;
    }
    for (const Container& container : pod.containers) {
      if (nodes_.have_images()) rules.images.push_back(WithTag(container.image));
    }
  }
  const auto [entry, is_new] = rules_ids_.try_emplace(
      {profile.name, rules.selector, rules.affinity, rules.tolerations, rules.images, rules.whole_cards_of});
  if (is_new) entry->second = rules_.Add(std::make_unique<const NodeRules>(std::move(rules)));
  return entry->second;
}

ResourceAmount Shapes::MilliOfEach(const PodTemplate& pod, const std::string& resource) {
  const bool is_fraction = pod.gpu_milli > 0 && resource == pod.gpu_resource;
  return {resources_.InternMilli(resource), is_fraction ? Amount{pod.gpu_milli} : kMilliPerDevice};
}

std::vector<DeviceNeed> Shapes::DeviceNeeds(const PodTemplate& pod) {
  std::vector<DeviceNeed> needs;
  if (!nodes_.book_devices()) return needs;
  for (const DeviceRequest& request : DeviceRequestsOf(pod)) {
    if (const std::optional<DriverId> driver = nodes_.FindDriver(request.driver)) {
      needs.push_back({*driver, request.count, resources_.Intern(request.each)});
    }
  }
  for (const std::string& name : nodes_.fractional_resources()) {
    const std::int64_t count = AmountOf(TotalRequests(pod), name).value;
    if (count > 0) needs.push_back({nodes_.FindDriver(name).value(), count, {MilliOfEach(pod, name)}});
  }
  return needs;
}

std::vector<ResourceAmount> Shapes::Booking(const PodTemplate& pod) {
  const Resources non_zero = NonZeroRequests(pod);
  std::vector<ResourceAmount> booked{{ResourceId::kPodsId, Amount{1}},
                                     {ResourceId::kNonZeroCpuId, AmountOf(non_zero, kCpu)},
                                     {ResourceId::kNonZeroMemoryId, AmountOf(non_zero, kMemory)}};
  for (const auto& [name, amount] : TotalRequests(pod)) {
    if (amount <= Amount{} || name == kPods) continue;
    if (pod.gpu_milli == 0 || name != pod.gpu_resource) booked.push_back({resources_.Intern(name), amount});
    if (!nodes_.fractional_resources().contains(name)) continue;
    const auto [milli, each] = MilliOfEach(pod, name);
    booked.push_back({milli, each * std::min(amount.value, kMoreThanAnyNodeHas)});
  }
  return booked;
}

std::vector<ResourceAmount> Shapes::Required(const Shape& shape) const {
  if (!shape.profile->filters[Plugin::kNodeResourcesFit]) return {};
  std::vector<ResourceAmount> required = shape.booked;
  std::erase_if(required, [&](const ResourceAmount& need) {
    if (resources_.IsMilli(need.resource)) return false;  // The card-sharing scheduler's own check.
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
          .devices = DeviceNeeds(*pod),
          .affinity = pod->affinity,
          .anti_affinity = pod->anti_affinity,
          .spread = pod->spread,
          .siblings = pod->siblings};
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
                .ports = entry->first.ports,
                .devices = entry->first.devices};
    shape.required = Required(shape);
    entry->second = shapes_.Add(std::make_unique<const Shape>(std::move(shape)));
  }
  return entry->second;
}

}  // namespace fakefleet
