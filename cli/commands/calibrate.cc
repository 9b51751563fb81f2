#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "cli/commands/commands.h"
#include "cli/input.h"
#include "models/hardware/gpu_catalogue.h"
#include "reports/text/terminal.h"
#include "reports/text/words.h"
#include "reports/text/yaml_writer.h"
#include "scenarios/load.h"
#include "scenarios/tables/step_times.h"
#include "scenarios/text/number.h"

namespace fakefleet {
namespace {

std::optional<double> NumberFlag(const Arguments& arguments, std::string_view flag, double max) {
  const std::optional<std::string> text = arguments.Value(flag);
  if (!text) return std::nullopt;
  const std::optional<double> value = ParseNumber(*text, DecimalMark::kPoint);
  const bool may_have_decimal_comma = std::ranges::count(*text, ',') == 1;
  if (value >= 1 && value <= max && !may_have_decimal_comma) return value;
  throw UsageError(fmt::format("--{} takes a number from 1 to {:g}, not '{}'", flag, max, *text));
}

std::string ProductFlag(const Arguments& arguments) {
  const std::optional<std::string> product = arguments.Value("gpu");
  if (!product) return {};
  if (const GpuModel* model = FindGpuModel(*product)) return std::string(model->product);
  std::vector<std::string_view> known;
  for (const GpuModel& model : GpuModels()) known.push_back(model.product);
  throw UsageError(
      fmt::format("unknown GPU '{}'; {}", *product, Hint(*product, known, "'fakefleet devices' lists them")));
}

std::string CsvLine(std::span<const std::string> cells, std::string_view last) {
  std::string line;
  for (const std::string& cell : cells) line += CsvCell(cell) + ',';
  return line.append(last) + '\n';
}

std::string Predictions(const Calibration& fit, const StepTable& asked, const std::string& file) {
  std::string csv = CsvLine(asked.header, "predicted_step_time_s");
  for (std::size_t i = 0; i < asked.rows.size(); ++i) {
    const StepSample& sample = asked.samples[i];
    if (!fit.Covers(sample.spread)) {
      const bool lacks_network = !fit.Covers({.nodes = sample.spread.nodes});
      throw BadInput({{.file = file,
                       .line = asked.rows[i].line,
                       .problem = fmt::format("this row has {}, and no measured row has",
                                              lacks_network ? "several nodes" : "several GPUs on a node"),
                       .fix = "measure at least one that has"}});
    }
    csv += CsvLine(asked.rows[i].cells, fmt::format("{:.6g}", fit.Predict(sample.spread, sample.batch)));
  }
  return csv;
}

void WarnOfUnmeasuredBatches(const Calibration& fit, std::span<const StepSample> samples, const Console& console) {
  const auto is_outside = [&fit](const StepSample& sample) {
    return sample.batch < fit.smallest_batch() || sample.batch > fit.largest_batch();
  };
  const auto outside = std::ranges::find_if(samples, is_outside);
  if (outside == samples.end()) return;
  console.Complain(
      fmt::format("warning: one GPU was measured at batches from {} to {}, so the compute time at {} is an "
                  "assumption",
                  fit.smallest_batch(), fit.largest_batch(), outside->batch));
}

std::string Describe(FitError error) {
  return fmt::format("Fitted to {} with several GPUs. Error on them: median {:.1f}%, 90th percentile {:.1f}%.",
                     Counted(error.samples, "row"), 100 * error.median, 100 * error.p90);
}

// As an entry of `profiles`, indented to stand below that key in a Scenario.
std::string ProfileYaml(const JobProfile& profile, const std::string& name, const std::string& product) {
  std::stringstream text;
  YamlWriter yaml(text);
  const auto add = [&yaml](std::string_view key, std::optional<double> value,
                           fmt::format_string<double&> form = "{:.4f}") {
    if (!value) return;
    yaml.String(key);
    yaml.Scalar(fmt::format(form, *value));
  };
  yaml.BeginMap();
  yaml.Scalar(name, /*quoted=*/true);
  yaml.BeginMap();
  if (product.empty()) {
    add("stepSeconds", profile.timings.front().seconds, "{:.6g}");
  } else {
    yaml.String("stepSeconds");
    yaml.BeginMap(/*on_one_line=*/true);
    add(product, profile.timings.front().seconds, "{:.6g}");
    yaml.EndMap();
  }
  add("batchPerGpu", profile.batch, "{}");
  add("gradientBytes", profile.gradient_bytes, "{}");
  if (profile.sharded) {
    yaml.String("sharded");
    yaml.Scalar("true");
  }
  add("nodeGBps", profile.node_gb_per_s);
  add("networkGBps", profile.network_gb_per_s);
  add("hopSeconds", profile.hop_seconds, "{}");
  add("contention", profile.terms.contention);
  add("straggling", profile.terms.straggling);
  add("overlap", profile.terms.overlap);
  yaml.EndMap();
  yaml.EndMap();
  yaml.Finish();
  std::string indented;
  for (std::string line; std::getline(text, line);) indented += "    " + line + '\n';
  return indented;
}

StepTable ReadSteps(const std::string& file, StepTableUse use, const Arguments& arguments, const Console& console) {
  StepTable steps = ReadStepTable(file, *console.in, use, arguments.Value("encoding").value_or(""));
  console.Warn(steps.warnings);
  return steps;
}

ExitStatus Calibrate(const Arguments& arguments, const Console& console) {
  if (arguments.operands.size() != 1) throw UsageError("calibrate takes one table of measured step times");
  const std::optional<double> bytes = NumberFlag(arguments, "gradient-bytes", 1e15);
  if (!bytes) throw UsageError("--gradient-bytes is missing; give the parameters times their size, such as 438e6");
  const std::optional<double> batch = NumberFlag(arguments, "batch", 1e12);
  const std::string product = ProductFlag(arguments), name = arguments.Value("name").value_or("calibrated");
  if (arguments.operands.front() == "-" && arguments.Value("predict") == "-") {
    throw UsageError("standard input can hold only one of the two tables; give the other as a file");
  }

  const StepTable measured = ReadSteps(arguments.operands.front(), StepTableUse::kFit, arguments, console);
  const Calibration fit(measured.samples, *bytes, arguments.Has("sharded"));
  WarnOfUnmeasuredBatches(fit, measured.samples, console);

  if (const std::optional<std::string> file = arguments.Value("predict")) {
    const StepTable asked = ReadSteps(*file, StepTableUse::kPredict, arguments, console);
    console.Print(Predictions(fit, asked, *file));
    WarnOfUnmeasuredBatches(fit, asked.samples, console);
    console.Complain(Describe(fit.error()));
    return ExitStatus::kDone;
  }
  const JobProfile profile = fit.ProfileAt(batch.value_or(fit.largest_batch()));
  WarnOfUnmeasuredBatches(fit, std::array{StepSample{.batch = profile.batch}}, console);
  console.Print(fmt::format("    # {}\n{}", Describe(fit.error()), ProfileYaml(profile, name, product)));
  return ExitStatus::kDone;
}

}  // namespace

Command CalibrateCommand() {
  return {
      .name = "calibrate",
      .operands = "CSV",
      .summary = "Fit a job profile to measured step times",
      .description =
          "Reads one job's step times on one system, in the columns nodes, gpus, batch_per_gpu, step_time_s and, if "
          "ranks are spread unevenly, max_gpus_on_a_node. It needs rows with one GPU and rows with several. Prints a "
          "profile to paste under a Scenario's profiles, and how well it fits.",
      .flags = {{.name = "gradient-bytes", .value = "N", .help = "The size of the job's gradients. Required."},
                {.name = "predict", .value = "CSV", .help = "Print these rows with predicted_step_time_s instead."},
                {.name = "sharded", .help = "The job is fully sharded, and so also gathers its parameters."},
                {.name = "name", .value = "NAME", .help = "The profile's name. Default: calibrated."},
                {.name = "batch", .value = "N", .help = "The profile's batch per GPU. Default: the largest measured."},
                {.name = "gpu", .value = "PRODUCT", .help = "The GPU measured, so that times are scaled to others."},
                EncodingFlag()},
      .examples = {{.purpose = "Make a profile from measurements",
                    .line = "fakefleet calibrate steps.csv --gradient-bytes 438e6"},
                   {.purpose = "Predict larger jobs",
                    .line = "fakefleet calibrate steps.csv --gradient-bytes 438e6 --predict large.csv"}},
      .run = Calibrate};
}

}  // namespace fakefleet
