#include "scenarios/scenario/names.h"

#include "scenarios/kube/fields.h"
#include "scenarios/text/quote.h"

namespace fakefleet {

std::string EntryNames::Read(const Field& entry, std::string_view example) {
  const Field field = entry.Required("name", example);
  const std::optional<std::string_view> name = field.Scalar();
  if (!name) return {};
  // A plain word needs no quotes, although YAML 1.1 takes `n` for a boolean and `8` for a number.
  const bool plain_word = name->find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789") == std::string_view::npos;
  if (name->empty()) {
    field.Error("must not be empty", "give it a name");
  } else if (field.IsText() || !plain_word) {
    CheckObjectName(field);
  }
  if (!taken_.emplace(*name).second)
    field.Error("an earlier entry is also named " + Quote(*name), "rename one of them");
  return std::string(*name);
}

std::string EntryNames::Invent(const std::string& wanted) {
  std::string name = wanted;
  for (int number = 2; !taken_.insert(name).second; ++number) name = wanted + "." + std::to_string(number);
  return name;
}

}  // namespace fakefleet
