#pragma once

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include "scenarios/load.h"

// Small builders of input, for the tests of the Kubernetes readers.
namespace fakefleet::manifests {

inline LoadedScenario LoadText(const std::string& text, LoadOptions options = {}) {
  std::istringstream input(text);
  options.inputs = {"-"};
  options.standard_input = &input;
  return Load(options);
}

inline std::vector<InputError> ErrorsOf(const std::string& text) {
  try {
    LoadText(text, {.strict = true});
  } catch (const BadInput& bad) {
    return bad.errors();
  }
  return {};
}

// The text has exactly one mistake, at `field`, and the error says what to do.
inline void ExpectOneError(const std::string& text, std::string_view field) {
  SCOPED_TRACE(text);
  const std::vector<InputError> errors = ErrorsOf(text);
  ASSERT_EQ(errors.size(), 1U) << (errors.empty() ? "" : BadInput(errors).what());
  EXPECT_EQ(errors.front().field, field);
  EXPECT_NE(errors.front().fix, "");
}

// One YAML document. `body` is the inside of a flow map.
inline std::string Object(std::string_view version, std::string_view kind, std::string_view body) {
  return fmt::format("---\n{{apiVersion: {}, kind: {}, {}}}\n", version, kind, body);
}

inline std::string PodWith(std::string_view spec, std::string_view metadata = "name: p", std::string_view status = "") {
  return Object("v1", "Pod",
                fmt::format("metadata: {{{}}}, status: {{{}}}, spec: {{containers: [{{name: c, image: i}}], {}}}",
                            metadata, status, spec));
}

inline std::string NodeWith(std::string_view spec, std::string_view name = "n1") {
  return Object("v1", "Node",
                fmt::format("metadata: {{name: {}}}, spec: {{{}}}, status: {{capacity: {{pods: 9}}}}", name, spec));
}

inline const PodTemplate& PodOf(const LoadedScenario& loaded, std::size_t index = 0) {
  return *loaded.scenario.workloads.at(index).job->roles.at(0).pod;
}

}  // namespace fakefleet::manifests
