#include "reports/render/list_writer.h"

#include <nlohmann/json.hpp>
#include <ostream>

#include "reports/text/json_text.h"

namespace fakefleet {

ListWriter::ListWriter(std::ostream& out, ListFormat format) : out_(&out) {
  if (format == ListFormat::kJson) {
    out << R"({"apiVersion":"v1","kind":"List","items":[)";
    return;
  }
  yaml_.emplace(out).BeginMap();
  for (const char* word : {"apiVersion", "v1", "kind", "List", "items"}) yaml_->Scalar(word);
  yaml_->BeginList();
}

void ListWriter::Add(const nlohmann::json& item) {
  if (yaml_) return yaml_->Value(item);
  *out_ << (empty_ ? "\n" : ",\n") << JsonText(item);
  empty_ = false;
}

void ListWriter::Finish() {
  if (!yaml_) {
    *out_ << "\n]}\n";
    return;
  }
  yaml_->EndList();
  yaml_->EndMap();
  yaml_->Finish();
}

}  // namespace fakefleet
