#include "reports/text/yaml_writer.h"

#include <yaml.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <ostream>

#include "models/core/ascii.h"
#include "models/core/check.h"
#include "reports/text/json_text.h"

namespace fakefleet {
namespace {

// libyaml quotes only what would break the syntax. What a plain word means is left to its caller.
bool IsSurelyAString(std::string_view text) {
  constexpr auto kUnits = std::to_array<std::string_view>({"m", "k", "M", "G", "T", "Ki", "Mi", "Gi", "Ti"});
  const auto is_of_a_name = [](char c) {
    return ascii::IsAlphanumeric(c) || std::string_view("._-/:").find(c) != std::string_view::npos;
  };
  if (!ascii::TakeDigits(text).empty()) return std::ranges::count(kUnits, text) > 0;
  return !text.empty() && ascii::IsLetter(text.front()) && text.back() != ':' &&
         std::ranges::all_of(text, is_of_a_name) &&
         !ascii::IsOneOf(text, {"y", "n", "yes", "no", "on", "off", "true", "false", "null"});
}

int WriteToStream(void* out, unsigned char* bytes, std::size_t size) {
  static_cast<std::ostream*>(out)->write(reinterpret_cast<const char*>(bytes), static_cast<std::streamsize>(size));
  return 1;  // The stream remembers a failure.
}

}  // namespace

template <typename... Arguments>
void YamlWriter::Emit(int (*initialize)(yaml_event_t*, Arguments...), std::type_identity_t<Arguments>... arguments) {
  yaml_event_t event;
  Check(initialize(&event, arguments...) == 1 && yaml_emitter_emit(emitter_.get(), &event) == 1,
        "the pieces make a YAML document");
}

YamlWriter::YamlWriter(std::ostream& out) : emitter_(std::make_unique<yaml_emitter_t>()) {
  if (yaml_emitter_initialize(emitter_.get()) == 0) throw std::bad_alloc();
  yaml_emitter_set_output(emitter_.get(), WriteToStream, &out);
  yaml_emitter_set_width(emitter_.get(), -1);
  Emit(yaml_stream_start_event_initialize, YAML_UTF8_ENCODING);
  Emit(yaml_document_start_event_initialize, nullptr, nullptr, nullptr, /*implicit=*/1);
}

YamlWriter::~YamlWriter() { yaml_emitter_delete(emitter_.get()); }

void YamlWriter::BeginMap(bool on_one_line) {
  Emit(yaml_mapping_start_event_initialize, nullptr, nullptr, /*implicit=*/1,
       on_one_line ? YAML_FLOW_MAPPING_STYLE : YAML_BLOCK_MAPPING_STYLE);
}
void YamlWriter::EndMap() { Emit(yaml_mapping_end_event_initialize); }
void YamlWriter::BeginList() {
  Emit(yaml_sequence_start_event_initialize, nullptr, nullptr, /*implicit=*/1, YAML_BLOCK_SEQUENCE_STYLE);
}
void YamlWriter::EndList() { Emit(yaml_sequence_end_event_initialize); }
void YamlWriter::Finish() { Emit(yaml_document_end_event_initialize, /*implicit=*/1); }

void YamlWriter::Scalar(std::string_view text, bool quoted) {
  // libyaml takes only UTF-8, which a name taken from a file's need not be. Other bytes become U+FFFD, as in JSON.
  std::string mended;
  if (std::ranges::any_of(text, [](unsigned char byte) { return byte > 0x7f; }))
    text = mended = nlohmann::json::parse(JsonText(text)).get<std::string>();
  Emit(yaml_scalar_event_initialize, nullptr, nullptr, reinterpret_cast<const yaml_char_t*>(text.data()),
       static_cast<int>(text.size()), /*plain_implicit=*/1, /*quoted_implicit=*/1,
       quoted ? YAML_DOUBLE_QUOTED_SCALAR_STYLE : YAML_PLAIN_SCALAR_STYLE);
}

void YamlWriter::String(std::string_view text) { Scalar(text, !IsSurelyAString(text)); }

void YamlWriter::Value(const nlohmann::json& value) {
  if (value.is_object()) {
    BeginMap();
    for (const auto& [key, member] : value.get_ref<const nlohmann::json::object_t&>()) {
      String(key);
      Value(member);
    }
    EndMap();
  } else if (value.is_array()) {
    BeginList();
    for (const nlohmann::json& item : value) Value(item);
    EndList();
  } else if (value.is_string()) {
    String(value.get_ref<const std::string&>());
  } else {
    Scalar(value.dump());
  }
}

}  // namespace fakefleet
