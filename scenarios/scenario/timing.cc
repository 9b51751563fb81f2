#include <fmt/format.h>

#include <algorithm>

#include "scenarios/scenario/spec.h"
#include "scenarios/text/quote.h"
#include "scenarios/text/time.h"

namespace fakefleet {
namespace {

// The one entry of a map whose key chooses among `forms`.
std::optional<Field> ChosenForm(const Field& field, std::initializer_list<std::string_view> forms,
                                std::string_view example) {
  if (!field) return std::nullopt;
  std::vector<Field> entries;
  if (field.IsMap()) {
    field.RefuseKeysBut(forms);
    entries = field.Entries();
    const auto unknown = [&](const Field& entry) { return std::ranges::find(forms, entry.Key()) == forms.end(); };
    if (std::ranges::any_of(entries, unknown)) return std::nullopt;
    std::erase_if(entries, [](const Field& entry) { return !entry; });
  }
  if (entries.size() == 1) return entries.front();
  field.Error(fmt::format("must have exactly one of {}", fmt::join(forms, ", ")),
              fmt::format("write it as in {}", example));
  return std::nullopt;
}

std::optional<Duration> PositiveTime(const Field& field) {
  const std::optional<Duration> time = field.Time();
  if (time != Duration{}) return time;
  field.Error("must be longer than 0", "give a time such as 20m");
  return std::nullopt;
}

std::optional<Arrival> ReadPoisson(const Field& poisson) {
  const std::optional<std::string_view> text = poisson.Scalar();
  if (!text) return std::nullopt;
  if (const auto rate = ParseRate(*text)) return PoissonArrival{*rate};
  poisson.Error("must be a rate above 0, not " + Quote(*text), "write jobs per unit of time, such as 30/h or 5/10m");
  return std::nullopt;
}

std::optional<DurationModel> ReadExponential(const Field& exponential) {
  exponential.RefuseKeysBut({"mean"});
  const auto mean = PositiveTime(exponential.Required("mean", "1h"));
  if (!mean) return std::nullopt;
  return ExponentialDuration{*mean};
}

std::optional<DurationModel> ReadLognormal(const Field& lognormal) {
  constexpr double kLargestSigma = 10;
  lognormal.RefuseKeysBut({"median", "sigma"});
  const auto median = PositiveTime(lognormal.Required("median", "20m"));
  const auto sigma = lognormal.Required("sigma", "1.5").Number(0, kLargestSigma);
  if (!median || !sigma) return std::nullopt;
  return LognormalDuration{.median = *median, .sigma = *sigma};
}

std::optional<DurationModel> ReadUniform(const Field& uniform) {
  uniform.RefuseKeysBut({"min", "max"});
  const auto min = uniform.Required("min", "10m").Time();
  const auto max = uniform.Required("max", "2h").Time();
  if (!min || !max) return std::nullopt;
  if (*min <= *max) return UniformDuration{.min = *min, .max = *max};
  uniform["max"].Error("must not be shorter than min", "swap them");
  return std::nullopt;
}

}  // namespace

std::optional<Arrival> ReadArrival(const Field& arrival) {
  constexpr double kLeastLoad = 1e-9;
  constexpr double kMostLoad = 1000;
  const std::optional<Field> form = ChosenForm(arrival, {"poisson", "every", "load"}, "{poisson: 30/h}");
  if (!form) return std::nullopt;
  if (form->Key() == "poisson") return ReadPoisson(*form);
  if (form->Key() == "every") {
    const auto gap = form->Time();
    return gap ? std::optional<Arrival>(EveryArrival{*gap}) : std::nullopt;
  }
  const auto load = form->Number(kLeastLoad, kMostLoad);
  return load ? std::optional<Arrival>(LoadArrival{*load}) : std::nullopt;
}

std::optional<DurationModel> ReadDurationModel(const Field& duration) {
  if (!duration.IsMap()) {
    const auto length = duration.Time();
    return length ? std::optional<DurationModel>(FixedDuration{*length}) : std::nullopt;
  }
  const std::optional<Field> form =
      ChosenForm(duration, {"exponential", "lognormal", "uniform"}, "{exponential: {mean: 1h}}");
  if (!form) return std::nullopt;
  if (form->Key() == "exponential") return ReadExponential(*form);
  return form->Key() == "lognormal" ? ReadLognormal(*form) : ReadUniform(*form);
}

}  // namespace fakefleet
