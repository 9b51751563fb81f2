#pragma once

#include <cstdint>
#include <iosfwd>
#include <nlohmann/json_fwd.hpp>
#include <optional>

#include "reports/text/yaml_writer.h"

namespace fakefleet {

enum class ListFormat : std::uint8_t { kYaml, kJson };

// Writes a Kubernetes List one item at a time, so that its length costs no memory. Keys are sorted, as kubectl's are.
class ListWriter {
 public:
  ListWriter(std::ostream& out, ListFormat format);

  void Add(const nlohmann::json& item);
  // Call it last, and once.
  void Finish();

 private:
  std::ostream* out_;
  std::optional<YamlWriter> yaml_;  // Absent for JSON.
  bool empty_ = true;
};

}  // namespace fakefleet
