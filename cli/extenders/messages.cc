#include "cli/extenders/messages.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <nlohmann/json.hpp>

namespace fakefleet {
namespace {

using Json = nlohmann::json;

Json Quantities(const Resources& resources) {
  Json quantities = Json::object();
  for (const auto& [name, amount] : resources) quantities[name] = FormatQuantity(name, amount);
  return quantities;
}

// As the API server stores them: every quantity is a string, and a limit alone is also a request.
void NormaliseResources(Json& written, const Container& container) {
  Json& resources = written["resources"];
  resources["requests"] = Quantities(container.requests);
  if (!resources.contains("limits")) return;
  for (Json& limit : resources["limits"]) {
    if (limit.is_number()) limit = limit.dump();
  }
}

Json PodObject(const ExtenderQuestion& question) {
  const PodTemplate& pod = *question.pod;
  Json object = pod.manifest.empty() ? Json::object() : Json::parse(pod.manifest);
  Json& metadata = object["metadata"];
  metadata["name"] = question.name;
  metadata["namespace"] = question.namespace_name;
  metadata["uid"] = fmt::format("00000000-0000-4000-8000-{:012x}", question.serial);
  metadata["labels"] = pod.labels;
  Json& spec = object["spec"];
  spec["schedulerName"] = pod.scheduler_name;
  spec["priority"] = pod.priority;
  for (const Container& container : pod.containers) {
    Json& list = spec[container.kind == ContainerKind::kApp ? "containers" : "initContainers"];
    const auto written = std::find_if(list.begin(), list.end(),
                                      [&](const Json& each) { return each.value("name", "") == container.name; });
    NormaliseResources(written != list.end()
                           ? *written
                           : list.emplace_back(Json{{"name", container.name}, {"image", container.image}}),
                       container);
  }
  object["status"] = {{"phase", "Pending"}};
  return object;
}

Json NodeObject(const ExtenderQuestion::Node& node) {
  Json spec = Json::object();
  if (node.rest->unschedulable) spec["unschedulable"] = true;
  for (const Taint& taint : node.rest->taints) {
    spec["taints"].push_back({{"key", taint.key}, {"value", taint.value}, {"effect", Name(taint.effect)}});
  }
  return {
      {"metadata", {{"name", node.name}, {"labels", node.labels}}},
      {"spec", spec},
      {"status", {{"capacity", Quantities(node.rest->capacity)}, {"allocatable", Quantities(node.rest->allocatable)}}}};
}

// Go matches keys whatever their case, and extenders rely on it. Null if it is absent.
const Json& Member(const Json& object, std::string_view key) {
  static const Json kAbsent;
  if (object.is_null()) return kAbsent;
  const auto lower = [](char each) { return std::tolower(static_cast<unsigned char>(each)); };
  for (const auto& [name, value] : object.get_ref<const Json::object_t&>()) {
    if (std::ranges::equal(name, key, {}, lower, lower)) return value;
  }
  return kAbsent;
}

const Json::array_t& Items(const Json& list) {
  static const Json::array_t kNone;
  return list.is_null() ? kNone : list.get_ref<const Json::array_t&>();
}

std::string Text(const Json& value) { return value.is_null() ? "" : value.get<std::string>(); }

std::set<std::string> PassedNodes(const Json& result, const Extender& extender) {
  std::set<std::string> passed;
  if (const Json& names = Member(result, "NodeNames"); extender.wants_names_only && !names.is_null()) {
    for (const Json& name : Items(names)) passed.insert(Text(name));
  } else {
    for (const Json& node : Items(Member(Member(result, "Nodes"), "items"))) {
      passed.insert(Text(Member(Member(node, "metadata"), "name")));
    }
  }
  return passed;
}

void CheckWereOffered(std::set<std::string> names, const Extender& extender, const ExtenderQuestion& question) {
  for (const ExtenderQuestion::Node& node : question.nodes) names.erase(node.name);
  if (names.empty()) return;
  throw ExtenderError(
      fmt::format(R"(extender "{}" claims a filtered node "{}" which is not found in the input node list)",
                  extender.url_prefix, *names.begin()));
}

[[noreturn]] void RefuseAnswer(const Extender& extender, std::string_view wanted) {
  throw ExtenderError(fmt::format(R"(the answer of extender "{}" is not {})", extender.url_prefix, wanted));
}

}  // namespace

std::string WriteQuestion(const Extender& extender, const ExtenderQuestion& question) {
  Json nodes = Json::array();
  for (const ExtenderQuestion::Node& node : question.nodes) {
    nodes.push_back(extender.wants_names_only ? Json(node.name) : NodeObject(node));
  }
  Json arguments{{"Pod", PodObject(question)}, {"Nodes", nullptr}, {"NodeNames", nullptr}};
  if (extender.wants_names_only) {
    arguments["NodeNames"] = std::move(nodes);
  } else {
    arguments["Nodes"] = {{"metadata", Json::object()}, {"items", std::move(nodes)}};
  }
  return arguments.dump(-1, ' ', false, Json::error_handler_t::replace);
}

FilterAnswer ReadFilterAnswer(std::string_view body, const Extender& extender, const ExtenderQuestion& question) {
  try {
    const Json result = Json::parse(body);
    if (const std::string error = Text(Member(result, "Error")); !error.empty()) throw ExtenderError(error);
    FilterAnswer answer{.passed = PassedNodes(result, extender)};
    CheckWereOffered(answer.passed, extender, question);
    for (const std::string_view key : {"FailedNodes", "FailedAndUnresolvableNodes"}) {  // The later one wins.
      const Json& failed = Member(result, key);
      if (failed.is_null()) continue;
      for (const auto& [node, reason] : failed.get_ref<const Json::object_t&>()) answer.reasons[node] = Text(reason);
    }
    return answer;
  } catch (const Json::exception&) {
    RefuseAnswer(extender, "an ExtenderFilterResult in JSON");
  }
}

ExtenderScores ReadScores(std::string_view body, const Extender& extender) {
  const auto is_in_range = [](double score) { return std::abs(score) <= kLargestExtenderScore; };
  try {
    const Json result = Json::parse(body);
    ExtenderScores scores;
    for (const Json& entry : Items(result)) {
      const Json& score = Member(entry, "Score");
      if (score.is_null()) continue;
      std::int64_t& sum = scores[Text(Member(entry, "Host"))];
      if (!score.is_number_integer() || !is_in_range(static_cast<double>(sum) + score.get<double>())) {
        RefuseAnswer(extender, "a list of whole scores from 0 to 10");
      }
      sum += score.get<std::int64_t>();
    }
    return scores;
  } catch (const Json::exception&) {
    RefuseAnswer(extender, "a HostPriorityList in JSON");
  }
}

}  // namespace fakefleet
