#include "reports/render/objects.h"

namespace fakefleet {

using Json = nlohmann::json;

Json Object(std::string_view kind, const std::string& name, const Labels& labels) {
  Json object{{"apiVersion", "v1"}, {"kind", kind}};
  object["metadata"]["name"] = name;
  if (!labels.empty()) object["metadata"]["labels"] = labels;
  return object;
}

Json Quantities(const Resources& resources) {
  Json quantities = Json::object();
  for (const auto& [name, amount] : resources) quantities[name] = FormatQuantity(name, amount);
  return quantities;
}

}  // namespace fakefleet
