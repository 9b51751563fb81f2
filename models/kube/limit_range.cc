#include "models/kube/limit_range.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <optional>

namespace fakefleet {
namespace {

std::optional<Amount> StatedAmount(const Resources& resources, const std::string& name) {
  const auto found = resources.find(name);
  return found == resources.end() ? std::nullopt : std::optional(found->second);
}

void ValidateContainer(const Container& container, const std::string& path, std::vector<std::string>& errors) {
  for (const auto& [name, limit] : container.limits) {
    const Amount request = AmountOf(container.requests, name);
    if (request <= limit) continue;
    errors.push_back(
        MayOvercommit(name)
            ? fmt::format(R"({}.resources.requests: Invalid value: "{}": must be less than or equal to {} limit of {})",
                          path, CanonicalQuantity(name, request), name, CanonicalQuantity(name, limit))
            : path + ".resources.limits: Required value: Limit must be set for non overcommitable resources");
  }
}

// Empty if the bound holds. A job without a manifest stands for one that states what it has to.
std::string Violation(const ResourceBound& bound, const RequestsAndLimits& asked, bool must_state) {
  const std::string& name = bound.resource;
  const std::optional<Amount> request = StatedAmount(asked.requests, name), limit = StatedAmount(asked.limits, name);
  const std::string_view type = bound.is_per_pod ? "Pod" : "Container";
  if (bound.kind == ResourceBound::Kind::kRatio) {
    const std::string rule = fmt::format("{} max limit to request ratio per {} is {}, but ", name, type,
                                         CanonicalQuantity(kCpu, bound.amount));
    const auto above = static_cast<double>(limit.value_or(Amount{}).value);
    const auto below = static_cast<double>(request.value_or(Amount{}).value);
    if (below == 0) return must_state ? rule + "no request is specified or request is 0" : "";
    if (above == 0) return must_state ? rule + "no limit is specified or limit is 0" : "";
    const bool holds = above / below * 1000 <= static_cast<double>(bound.amount.value);
    return holds ? "" : fmt::format("{}provided ratio is {:f}", rule, above / below);
  }
  const bool is_min = bound.kind == ResourceBound::Kind::kMin;
  const std::string rule = fmt::format("{} {} usage per {} is {}", is_min ? "minimum" : "maximum", name, type,
                                       CanonicalQuantity(name, bound.amount));
  std::array sides{std::pair("request", request), std::pair("limit", limit)};
  if (!is_min) std::swap(sides[0], sides[1]);
  if (!sides[0].second && must_state) return fmt::format("{}.  No {} is specified", rule, sides[0].first);
  for (const auto& [side, amount] : sides) {
    if (amount && (is_min ? *amount < bound.amount : *amount > bound.amount)) {
      return fmt::format("{}, but {} is {}", rule, side, CanonicalQuantity(name, *amount));
    }
  }
  return "";
}

}  // namespace

void ApplyDefaults(const LimitRange& range, PodTemplate& pod) {
  for (Container& container : pod.containers) {
    for (const auto& limit : range.default_limits) {
      if (MayOvercommit(limit.first)) container.limits.insert(limit);
    }
    for (const auto& [name, request] : range.default_requests) {
      const bool is_new = container.requests.emplace(name, request).second;
      // A device's limit is otherwise taken to be its request.
      if (is_new && !MayOvercommit(name) && !range.default_limits.contains(name)) container.limits[name] = {};
    }
  }
}

std::vector<std::string> ValidateResources(const PodTemplate& pod) {
  std::vector<std::string> errors;
  const auto first_app = std::ranges::find(pod.containers, ContainerKind::kApp, &Container::kind);
  const std::span apps(first_app, pod.containers.end()), others(pod.containers.begin(), first_app);
  for (const auto& [key, list] : {std::pair("containers", apps), std::pair("initContainers", others)}) {
    for (std::size_t i = 0; i < list.size(); ++i)
      ValidateContainer(list[i], fmt::format("spec.{}[{}]", key, i), errors);
  }
  const Resources total = ContainerRequests(pod);
  for (const auto& [name, request] : pod.resources.requests) {
    if (request >= AmountOf(total, name)) continue;
    errors.push_back(fmt::format(R"(spec.resources.requests[{}]: Invalid value: "{}": must be greater than or equal )"
                                 "to aggregate container requests of {}",
                                 name, CanonicalQuantity(name, request), CanonicalQuantity(name, total.at(name))));
  }
  for (std::size_t i = 0; i < apps.size(); ++i) {
    for (const auto& [name, most] : pod.resources.limits) {
      const Amount limit = AmountOf(apps[i].limits, name);
      if (limit <= most) continue;
      errors.push_back(fmt::format(R"(spec.resources.containers[{}][{}].limits: Invalid value: "{}": must be less )"
                                   "than or equal to pod limits of {}",
                                   i, name, CanonicalQuantity(name, limit), CanonicalQuantity(name, most)));
    }
  }
  return errors;
}

std::vector<std::string> Violations(const ResourceBound& bound, const PodTemplate& pod) {
  std::vector<std::string> errors;
  const auto check = [&](const RequestsAndLimits& asked) {
    if (std::string error = Violation(bound, asked, pod.has_manifest()); !error.empty()) errors.push_back(error);
  };
  if (bound.is_per_pod) {
    check(StatedTotals(pod));
    return errors;
  }
  for (const bool is_app : {true, false}) {
    for (const Container& container : pod.containers) {
      if ((container.kind == ContainerKind::kApp) == is_app) check(StatedBy(container, pod));
    }
  }
  return errors;
}

std::string JoinErrors(std::span<const std::string> errors) {
  std::vector<std::string_view> distinct;
  for (const std::string& error : errors) {
    if (std::ranges::find(distinct, error) == distinct.end()) distinct.emplace_back(error);
  }
  return distinct.size() == 1 ? std::string(distinct.front()) : fmt::format("[{}]", fmt::join(distinct, ", "));
}

}  // namespace fakefleet
