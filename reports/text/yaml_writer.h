#pragma once

#include <iosfwd>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <string_view>

// NOLINTBEGIN(readability-identifier-naming): libyaml's names
struct yaml_emitter_s;
struct yaml_event_s;
// NOLINTEND(readability-identifier-naming)

namespace fakefleet {

// Writes one YAML document through libyaml, a piece at a time, so that its length costs no memory. It is laid out as
// kubectl's are, and in ASCII, so that it is harmless on a terminal. In a map, keys and values take turns.
class YamlWriter {
 public:
  explicit YamlWriter(std::ostream& out);
  ~YamlWriter();

  void BeginMap(bool on_one_line = false);
  void EndMap();
  void BeginList();
  void EndList();
  void Scalar(std::string_view text, bool quoted = false);
  // Quoted unless it is certain that YAML 1.1, which kubectl reads, takes it for a string: `no`, `1.20` and `12:30` are
  // not strings there.
  void String(std::string_view text);
  void Value(const nlohmann::json& value);
  // Call it last, and once.
  void Finish();

 private:
  template <typename... Arguments>
  void Emit(int (*initialize)(yaml_event_s*, Arguments...), std::type_identity_t<Arguments>... arguments);

  std::unique_ptr<yaml_emitter_s> emitter_;
};

}  // namespace fakefleet
