#include "reports/render/list_writer.h"

#include <nlohmann/json.hpp>
#include <ostream>
#include <string>

#include "reports/render/yaml_string.h"
#include "reports/text/json_text.h"

namespace fakefleet {
namespace {

using Json = nlohmann::json;

bool IsBlock(const Json& value) { return value.is_structured() && !value.empty(); }

// Appends `value` where the line stands, which is at column `indent` if it is a block.
void AppendYaml(const Json& value, std::size_t indent, std::string& text) {
  if (!IsBlock(value)) {
    text += value.is_string() ? YamlString(value.get_ref<const std::string&>()) : value.dump();
    text += '\n';
    return;
  }
  for (auto entry = value.begin(); entry != value.end(); ++entry) {
    if (entry != value.begin()) text.append(indent, ' ');
    // As in kubectl's output, a list stands directly under its key.
    const std::size_t inner = value.is_object() && entry->is_array() ? indent : indent + 2;
    if (value.is_array()) {
      text += "- ";
    } else if (IsBlock(*entry)) {
      text.append(YamlString(entry.key())).append(":\n").append(inner, ' ');
    } else {
      text.append(YamlString(entry.key())).append(": ");
    }
    AppendYaml(*entry, inner, text);
  }
}

}  // namespace

ListWriter::ListWriter(std::ostream& out, ListFormat format) : out_(&out), format_(format) {
  out << (format == ListFormat::kYaml ? "apiVersion: v1\nkind: List\nitems:"
                                      : R"({"apiVersion":"v1","kind":"List","items":[)");
}

void ListWriter::Add(const Json& item) {
  if (format_ == ListFormat::kYaml) {
    std::string text = empty_ ? "\n- " : "- ";
    AppendYaml(item, 2, text);
    *out_ << text;
  } else {
    *out_ << (empty_ ? "\n" : ",\n") << JsonText(item);
  }
  empty_ = false;
}

void ListWriter::Finish() {
  if (format_ == ListFormat::kJson) {
    *out_ << "\n]}\n";
  } else if (empty_) {
    *out_ << " []\n";
  }
}

}  // namespace fakefleet
