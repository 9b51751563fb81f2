#include "sim/cluster/shapes.h"

#include <algorithm>
#include <tuple>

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

}  // namespace

Shapes::Shapes(const SchedulerConfig& config, ResourceTable& resources, const Nodes& nodes, ShapeKeys keys)
    : config_(config), resources_(resources), nodes_(nodes), keys_(std::move(keys)) {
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

bool Shapes::Less::ByKeys(const std::vector<ShapeKeys::Compare>& keys, const Shape& a, const Shape& b) const {
  for (const ShapeKeys::Compare compare : keys) {
    if (const std::weak_ordering order = compare(a, b, shapes->nodes_); std::is_neq(order)) return std::is_lt(order);
  }
  return false;
}

bool Shapes::Less::operator()(const Shape& a, const Shape& b) const {
  return a.profile != b.profile ? a.profile < b.profile : ByKeys(shapes->keys_.of_node_rules, a, b);
}

bool Shapes::Less::operator()(const Key& a, const Key& b) const {
  const auto common = [this](const Key& key) {
    const Shape& shape = key.shape;
    return std::tuple_cat(
        std::tie(shape.rules, shape.booked, shape.priority, shape.pod->may_preempt, key.labels, shape.ports,
                 shape.devices, shape.claims),
        std::tuple<std::string_view>(shapes->any_selector_ ? shape.namespace_name : std::string_view()));
  };
  const std::weak_ordering order = common(a) <=> common(b);
  return std::is_neq(order) ? std::is_lt(order) : ByKeys(shapes->keys_.others, a.shape, b.shape);
}

NodeRulesId Shapes::InternRules(Shape shape) {
  // A pod that names its node is never filtered, and a dump has thousands whose rules differ only in that name.
  if (!shape.pod->node_name.empty()) shape.pod = unconstrained_;
  const auto [entry, is_new] = rules_ids_.try_emplace(std::move(shape));
  if (is_new) entry->second = rules_.Add(&entry->first);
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
  Key key{{.pod = pod,
           .namespace_name = namespace_name,
           .profile = &ProfileFor(*pod),
           .alias = alias,
           .priority = pod->priority,
           .has_pod_affinity = pod->affinity != PodAffinity{} || pod->anti_affinity != PodAffinity{}}};
  Shape& shape = key.shape;
  shape.rules = InternRules(shape);
  shape.booked = Booking(*pod);
  shape.required = Required(shape);
  shape.ports = PortsOf(*pod);
  shape.devices = DeviceNeeds(*pod);
  return Intern(std::move(key));
}

ShapeId Shapes::WithClaims(ShapeId id, std::vector<ClaimId> claims) {
  if (claims == shapes_[id]->claims) return id;
  const auto [entry, is_new] = with_claims_.try_emplace({id, std::move(claims)});
  if (is_new) {
    Key key{*shapes_[id]};
    key.shape.claims = entry->first.second;
    entry->second = Intern(std::move(key));
  }
  return entry->second;
}

ShapeId Shapes::Intern(Key key) {
  for (const auto& label : key.shape.pod->labels) {
    if (selected_labels_.contains(label.first)) key.labels.insert(label);
  }
  const auto [entry, is_new] = shape_ids_.try_emplace(std::move(key));
  if (is_new) entry->second = shapes_.Add(&entry->first.shape);
  return entry->second;
}

}  // namespace fakefleet
