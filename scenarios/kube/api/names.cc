#include "scenarios/kube/api/names.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string>

#include "scenarios/kube/api/fields.h"
#include "scenarios/text/quote.h"

namespace fakefleet {
namespace {

constexpr std::size_t kLongestLabel = 63;
constexpr std::size_t kLongestSubdomain = 253;

struct Rule {
  std::string_view noun, fix;
};

// In the order of NameForm.
constexpr std::array<Rule, 4> kRules{{
    {"name", "use at most 63 lower-case letters, digits and '-', with a letter or digit at each end"},
    {"name", "use at most 253 lower-case letters, digits, '-' and '.', with a letter or digit at each end"},
    {"key",
     "write NAME or DOMAIN/NAME, as in nvidia.com/gpu: a lower-case domain, then at most 63 letters, digits, '-', '_' "
     "and '.', with a letter or digit at each end"},
    {"label value", "use at most 63 letters, digits, '-', '_' and '.', with a letter or digit at each end"},
}};

bool IsLowerOrDigit(char c) { return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9'); }
bool IsLetterOrDigit(char c) { return IsLowerOrDigit(c) || (c >= 'A' && c <= 'Z'); }

bool IsDnsWord(std::string_view text) {
  return !text.empty() && text.front() != '-' && text.back() != '-' &&
         std::ranges::all_of(text, [](char c) { return IsLowerOrDigit(c) || c == '-'; });
}

bool IsSubdomain(std::string_view text) {
  if (text.size() > kLongestSubdomain) return false;
  for (auto dot = text.find('.'); dot != std::string_view::npos; dot = text.find('.')) {
    if (!IsDnsWord(text.substr(0, dot))) return false;
    text.remove_prefix(dot + 1);
  }
  return IsDnsWord(text);
}

bool IsLabelWord(std::string_view text) {
  return !text.empty() && text.size() <= kLongestLabel && IsLetterOrDigit(text.front()) &&
         IsLetterOrDigit(text.back()) &&
         std::ranges::all_of(text, [](char c) { return IsLetterOrDigit(c) || c == '-' || c == '_' || c == '.'; });
}

bool IsQualified(std::string_view text) {
  const auto slash = text.find('/');
  if (slash == std::string_view::npos) return IsLabelWord(text);
  return IsSubdomain(text.substr(0, slash)) && IsLabelWord(text.substr(slash + 1));
}

}  // namespace

bool HasForm(std::string_view text, NameForm form) {
  switch (form) {
    case NameForm::kDnsLabel:
      return text.size() <= kLongestLabel && IsDnsWord(text);
    case NameForm::kDnsSubdomain:
      return IsSubdomain(text);
    case NameForm::kQualified:
      return IsQualified(text);
    case NameForm::kLabelValue:
      return text.empty() || IsLabelWord(text);
  }
  return false;
}

bool CheckForm(const Field& where, std::string_view text, NameForm form) {
  if (HasForm(text, form)) return true;
  const Rule& rule = kRules.at(static_cast<std::size_t>(form));
  where.Error(fmt::format("{} is not a valid {}", Quote(text), rule.noun), std::string(rule.fix));
  return false;
}

std::string_view OptionalName(const Field& field, NameForm form) {
  const std::string_view text = TextOrEmpty(field);
  if (!text.empty()) CheckForm(field, text, form);
  return text;
}

std::string_view RequiredName(const Field& parent, std::string_view key, NameForm form, std::string_view example) {
  const std::string_view text = RequiredText(parent, key, example);
  if (!text.empty()) CheckForm(parent[key], text, form);
  return text;
}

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
