#include "scenarios/traces/cards.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "fake_devices/machine.h"
#include "fake_devices/nvidia/names.h"
#include "models/core/ascii.h"
#include "models/hardware/gpu_catalogue.h"
#include "models/hardware/gpu_vendors.h"
#include "scenarios/kube/api/names.h"
#include "scenarios/text/quote.h"

namespace fakefleet {
namespace {

// In lower case, and without the brands, which sites write or leave out as they please.
std::vector<std::string> WordsOfCard(std::string_view name) {
  std::vector<std::string> words;
  while (!name.empty()) {
    const std::string_view word = ascii::TakeWhile<ascii::IsAlphanumeric>(name);
    if (word.empty()) name.remove_prefix(1);
    if (!ascii::IsOneOf(word, {"", "nvidia", "tesla", "geforce", "quadro", "gpu", "mig"})) {
      words.push_back(ascii::Lowercase(word));
    }
  }
  return words;
}

// Whole words only, since an A10 is no A100. But rtx2080ti is RTX-2080-Ti, and 80 or 80g is 80GB.
bool HasWord(const std::vector<std::string>& product, const std::string& word) {
  for (auto first = product.begin(); first != product.end(); ++first) {
    std::string joined;
    for (auto last = first; last != product.end(); ++last) {
      joined += *last;
      if (joined == word || joined == word + "gb" || (word.ends_with('g') && joined == word + "b")) return true;
    }
  }
  return false;
}

// A type such as a100_3g.20gb, parted at its MIG profile. The profile is spelt as in labels.
std::pair<std::string, std::string> SplitOffProfile(std::string_view type) {
  std::string name = ascii::Lowercase(type);
  for (std::size_t at = 0; at + 3 < name.size(); ++at) {
    if (!ascii::IsDigit(name[at]) || (at > 0 && ascii::IsDigit(name[at - 1])) || name[at + 1] != 'g') continue;
    std::string_view rest = std::string_view(name).substr(at + 3);
    const std::string_view memory = ascii::TakeDigits(rest);
    if (ascii::IsAlphanumeric(name[at + 2]) || memory.empty()) continue;
    return {name.substr(0, at), fmt::format("{}g.{}gb{}", name[at], memory, rest.ends_with("me") ? ".me" : "")};
  }
  return {std::move(name), ""};
}

// By compute slices, of which every card that is not in the catalogue is taken to have seven.
double PartOfCard(std::string_view profile) {
  constexpr std::int32_t kUsualSlices = 7;
  const auto models = GpuModels();
  const auto model =
      std::ranges::find_if(models, [&](const GpuModel& card) { return card.FindMigProfile(profile) != nullptr; });
  return ascii::ValueOf(profile.substr(0, 1)) /
         (model == models.end() ? kUsualSlices : model->mig_profiles.back().compute_slices);
}

}  // namespace

ClusterCards::ClusterCards(const WorkloadSurroundings& surroundings, const std::string& resource)
    : surroundings_(surroundings),
      is_sound_(surroundings.diagnostics->error_count() == 0),
      offer_(OfferAtStart(surroundings)),
      choice_(ChooseGpus(offer_, resource)) {}

void ClusterCards::AddKinds(const NodeGroup& group) {
  const NodeTemplate node = group.hardware ? Machine(group).node() : group.node;
  for (const auto& [resource, amount] : node.allocatable) {
    if (amount == Amount{} || !offer_.Has(resource) || (choice_.is_stated && resource != choice_.resource)) continue;
    const auto label = node.labels.find(ProductLabelOf(resource));
    if (label == node.labels.end()) continue;
    GpuKind kind{.resource = resource, .product = label->second, .per_node = amount.value};
    kind.profile = SplitOffProfile(kind.product).second;
    const bool is_gpu =
        resource == choice_.resource || !NamesPartOfCard(resource) || resource == NvidiaKey("mig-" + kind.profile);
    if (!is_gpu || !HasForm(kind.product, NameForm::kLabelValue)) continue;
    const auto known = std::ranges::find_if(*kinds_, [&](const GpuKind& other) {
      return other.resource == kind.resource && other.product == kind.product;
    });
    if (known != kinds_->end() && known->per_node >= kind.per_node) continue;
    if (kind.profile.empty()) {  // Replicas of a card do not count.
      GpuOffer own;
      own.Add(group);
      kind.per_node = own.LargestNode(resource);
    }
    if (known == kinds_->end()) {
      kinds_->push_back(std::move(kind));
    } else {
      known->per_node = std::max(known->per_node, kind.per_node);
    }
  }
}

const std::vector<ClusterCards::GpuKind>& ClusterCards::AllKinds() {
  if (kinds_) return *kinds_;
  kinds_.emplace();
  if (!is_sound_) return *kinds_;
  for (const NodeGroup& pool : surroundings_.pools) AddKinds(pool);
  for (const NodeGroup* node : surroundings_.objects->nodes()) AddKinds(*node);
  return *kinds_;
}

CardChoice ClusterCards::OfModels(std::vector<std::string> models, const Location& place) {
  if (!offer_.Has(choice_.resource) && !offer_.Names().empty() && !choice_.is_stated &&
      !std::exchange(has_warned_, true)) {
    surroundings_.diagnostics->Warn(place, fmt::format("no node offers {} at the start, which jobs ask for{}",
                                                       choice_.resource, HowToChooseGpus(offer_)));
  }
  CardChoice choice{choice_, std::move(models)};
  if (!choice.products.empty()) {
    for (const GpuKind& kind : AllKinds()) {
      if (kind.resource != choice_.resource || std::ranges::count(choice.products, kind.product) == 0) continue;
      choice.per_node = std::max(choice.per_node, kind.per_node);
    }
  }
  if (choice.per_node == 0) choice.per_node = offer_.LargestNode(choice_.resource);
  return choice;
}

// A pod asks for one resource, so of slices that are offered under two names it takes the first.
std::optional<CardChoice> ClusterCards::Find(const std::vector<std::string>& words, std::string_view profile) {
  std::optional<CardChoice> choice;
  for (const GpuKind& kind : AllKinds()) {
    const std::vector<std::string> product = WordsOfCard(kind.product);
    if (kind.profile != profile || (choice && kind.resource != choice->resource) ||
        !std::ranges::all_of(words, [&](const std::string& word) { return HasWord(product, word); })) {
      continue;
    }
    if (!choice) {
      choice = CardChoice{{.resource = kind.resource,
                           .is_stated = true,
                           .are_slices = !profile.empty() || NamesPartOfCard(kind.resource)}};
    }
    choice->products.push_back(kind.product);
    choice->per_node = std::max(choice->per_node, kind.per_node);
  }
  return choice;
}

CardChoice ClusterCards::OfType(std::string_view type, const Location& place) {
  const auto [name, profile] = SplitOffProfile(type);
  const std::vector<std::string> words = WordsOfCard(name);
  // The first word with a digit is the model: an h100_pcie is nearer to any H100 than to another card.
  const auto model =
      std::ranges::find_if(words, [](const std::string& word) { return std::ranges::any_of(word, ascii::IsDigit); });
  const auto find = [&](std::string_view wanted) {
    std::optional<CardChoice> found = words.empty() ? std::nullopt : Find(words, wanted);
    return found || model == words.end() ? found : Find({*model}, wanted);
  };
  std::optional<CardChoice> choice = find(profile);
  if (!choice && !profile.empty()) choice = Find({}, profile);
  if (choice) return *choice;
  if (profile.empty() || choice_.are_slices) {
    surroundings_.diagnostics->Warn(place,
                                    fmt::format("no node has a GPU of the type {}, so its jobs take any", Quote(type)));
    return OfModels({}, place);
  }
  surroundings_.diagnostics->Warn(
      place, fmt::format("no node offers the MIG slice {}, so its jobs take that part of a whole card", profile));
  choice = find("");
  CardChoice whole = choice ? *choice : OfModels({}, place);
  whole.part_of_card = PartOfCard(profile);
  return whole;
}

}  // namespace fakefleet
