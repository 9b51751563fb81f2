#pragma once

#include <string>

#include "models/results/explanation.h"

// Each function gives one YAML document. Unless said otherwise, a field holds the inside of a flow map.
namespace fakefleet::manifests {

struct NodeFields {
  std::string labels, spec;
  std::string allocatable = "cpu: 10, memory: 10Gi, pods: 110";
  std::string images;  // The inside of a list.
};
std::string Node(const std::string& name, const NodeFields& fields = {});

struct PodFields {
  std::string requests, labels, spec, container;
  std::string space = "default";
  int priority = 0;
  int started_minute = 0;  // Of a running pod; one digit.
};
std::string Running(const std::string& name, const std::string& node, const PodFields& fields = {});
// The pod that Decide asks about. It arrives after the others.
std::string Incoming(const PodFields& fields = {});

std::string Profiles(const std::string& list);
std::string PluginArgs(const std::string& plugin, const std::string& args);

// Fields of a pod's spec.
std::string RequiredNodes(const std::string& terms);
std::string RequiredPods(const std::string& kind, const std::string& terms);
std::string Spread(const std::string& key, const std::string& when, const std::string& more = "maxSkew: 1");
// A term about pods labelled `app: x` in the same `zone`.
std::string NearX(const std::string& more = "");

// The first attempt at the incoming pod, under --verify.
Attempt Decide(const std::string& yaml);

}  // namespace fakefleet::manifests
