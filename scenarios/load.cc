#include "scenarios/load.h"

#include <fmt/format.h>

#include <deque>
#include <iterator>
#include <map>
#include <set>

#include "scenarios/document/input_file.h"
#include "scenarios/document/paths.h"
#include "scenarios/document/read.h"
#include "scenarios/files.h"
#include "scenarios/hardware/configuration.h"
#include "scenarios/kube/api/assumptions.h"
#include "scenarios/kube/kinds.h"
#include "scenarios/kube/objects.h"
#include "scenarios/kube/rate_limits.h"
#include "scenarios/scenario/edits.h"
#include "scenarios/scenario/spec.h"
#include "scenarios/text/quote.h"
#include "scenarios/traces/traces.h"

namespace fakefleet {
namespace {

constexpr std::string_view kStandardInput = "-";
constexpr std::string_view kStandardInputName = "<stdin>";

// A path in a file starts from that file's folder; one from standard input or a setting, from the working folder.
std::string PathIn(const Field& field) {
  return PathBeside(field.Locate().file, std::string(field.Text().value_or("")));
}

bool MakesPods(const Field& object) {
  const Kind* const kind =
      object.IsMap() ? FindKind(QuietText(object["apiVersion"]), QuietText(object["kind"])) : nullptr;
  return kind != nullptr && kind->read_workload != nullptr;
}

class Loader {
 public:
  explicit Loader(const LoadOptions& options)
      : options_(&options),
        diagnostics_(options.strict, options.allow_guesses),
        log_(options.skip_digest ? Digest::Unwanted() : Digest()),
        kube_(options.keep_manifests),
        traces_(log_, diagnostics_, options.encoding) {}

  LoadedScenario Load() && {
    ReadOverlays();
    ReadInputs();
    if (!scenario_) AdoptScenario(EmptyScenario());
    for (const Document& object : overlays_.objects()) Add(Field(object, diagnostics_), {});
    if (!found_object_ && !options_->inputs.empty() && diagnostics_.error_count() == 0) {
      diagnostics_.Error(AllInputs(), "the input holds no objects",
                         "give Nodes, Pods or a Scenario, such as one from `fakefleet example`");
    }
    Scenario scenario = Assemble(Field(*scenario_, diagnostics_));
    const Field spec = Field(*scenario_, diagnostics_)["spec"];
    if (diagnostics_.error_count() == 0) ApplyFactors(spec, scenario);
    if (diagnostics_.error_count() == 0) CheckSize(scenario, spec, AllInputs());
    scenario.allows_guesses = options_->allow_guesses;
    if (options_->skips_extenders && RunsExtenders(scenario)) {
      diagnostics_.Guess({.file = "the KubeSchedulerConfiguration", .path = "extenders"},
                         "they are not contacted, so pods are placed without them", "add --contact-extenders");
    }
    diagnostics_.Settle(scenario);
    if (diagnostics_.Refuses()) throw BadInput(diagnostics_.Errors());
    return {
        .scenario = std::move(scenario),
        .warnings = diagnostics_.Warnings(),
        .digest = log_.digest(),
        .files = log_.paths(),
        .edits = options_->trace_edits ? edits_.Fingerprint(Field(*scenario_, diagnostics_), overlays_.objects()) : ""};
  }

 private:
  [[nodiscard]] std::vector<std::string> InputNames() const {
    std::vector<std::string> names = options_->inputs;
    std::ranges::replace(names, kStandardInput, kStandardInputName);
    return names;
  }

  [[nodiscard]] Location AllInputs() const { return {.file = fmt::to_string(fmt::join(InputNames(), ", "))}; }

  void ReadOverlays() {
    for (const std::string& overlay : options_->overlays) {
      for (const std::string& file : ListFiles(overlay, {.file = overlay}, diagnostics_, log_)) {
        ReadFile(file, [this](const Field& object, std::string_view /*implied_kind*/) {
          found_object_ = true;
          overlays_.Read(object);
        });
      }
    }
  }

  [[nodiscard]] bool EditsScenario() const { return !options_->settings.empty() || !options_->overlays.empty(); }

  [[nodiscard]] Document Edited(Document scenario, const TemplateOpener& open, Diagnostics& diagnostics) const {
    return ApplySettings(overlays_.LayOver(std::move(scenario)), options_->settings, open, diagnostics);
  }

  void ReadInputs() {
    std::vector<std::string> files;
    for (const std::string& input : options_->inputs) {
      const std::vector<std::string> found =
          input == kStandardInput ? std::vector{input} : ListFiles(input, {.file = input}, diagnostics_, log_);
      files.insert(files.end(), found.begin(), found.end());
    }
    // A template may come before the Scenario that claims it.
    for (std::size_t i = 1; i < files.size(); ++i) LookAheadForTemplates(files[i]);
    for (const std::string& file : files) ReadOnce(file);
  }

  void LookAheadForTemplates(const std::string& file) {
    InputLog unkept;  // The file is read again in its turn.
    const std::string text = PeekAtSmallFile(file, unkept);
    if (text.find(kScenarioApiVersion) == std::string::npos) return;
    ByteSource source(text);
    Diagnostics ignored;
    ReadObjects(source, file, ignored, [this](const Field& object, std::string_view /*implied_kind*/) {
      if (!IsScenario(object)) return;
      ClaimTemplates(object);
      if (!EditsScenario()) return;
      const auto leave_shut = [](const Field& /*path*/) { return nullptr; };
      const Document edited = Edited(object.Copy(), leave_shut, object.diagnostics());
      ClaimTemplates(Field(edited, object.diagnostics()));
    });
  }

  void ClaimTemplates(const Field& scenario) {
    const Field workloads = scenario["spec"]["workloads"];
    if (!workloads.IsList()) return;
    for (const Field& entry : workloads.Items()) {
      for (const std::string_view key : {"template", "trace", "replay"}) {
        if (entry.IsMap() && entry[key].IsText()) template_files_.insert(FileIdentity(PathIn(entry[key])));
      }
    }
  }

  void ReadOnce(const std::string& file) {
    const std::string identity = file == kStandardInput ? file : FileIdentity(file);
    if (template_files_.contains(identity) || !read_files_.insert(identity).second) return;
    Open(file, [this](ByteSource& source, const std::string& name) {
      if (IsTable(name, source)) {
        found_object_ = true;
        traces_.ReadInput(source, name, kube_);
      } else {
        ReadObjects(source, name, diagnostics_, std::bind_front(&Loader::Read, this));
      }
    });
  }

  void ReadFile(const std::string& file, const ObjectHandler& handle) {
    Open(file, [&](ByteSource& source, const std::string& name) { ReadObjects(source, name, diagnostics_, handle); });
  }

  void Open(const std::string& file, const std::function<void(ByteSource&, const std::string& name)>& read) {
    const bool is_standard_input = file == kStandardInput && options_->standard_input != nullptr;
    const std::string name(is_standard_input ? kStandardInputName : file);
    const auto reader = [&](ByteSource& source) { read(source, name); };
    if (is_standard_input) {
      log_.Read(*options_->standard_input, name, diagnostics_, reader);
    } else if (const std::error_code failure = log_.ReadFile(file, diagnostics_, reader)) {
      diagnostics_.Error({.file = file}, "cannot be read: " + failure.message(), "check the path and its permissions");
    }
  }

  void Read(const Field& object, std::string_view implied_kind) {
    found_object_ = true;
    if (!IsScenario(object)) {
      overlays_.Replaces(object, implied_kind) ? edits_.NoteReplaced(object) : Add(object, implied_kind);
    } else if (scenario_) {
      object.Error(fmt::format("a second Scenario, after the one at {}", Field(*scenario_, diagnostics_).Place()),
                   "give one at a time");
    } else {
      if (EditsScenario()) ClaimTemplates(object);
      AdoptScenario(object.Copy());
    }
  }

  void Add(const Field& object, std::string_view implied_kind) {
    if (!devices_.Read(object, implied_kind)) kube_.Read(object, implied_kind);
  }

  void AdoptScenario(Document document) {
    const TemplateOpener open = std::bind_front(&Loader::OpenTemplate, this);
    const Field object(scenario_.emplace(Edited(std::move(document), open, diagnostics_)), diagnostics_);
    ClaimTemplates(object);
    kube_.ConfigureMpiOperator(object["spec"]["mpiOperator"]);
    const Field include = object["spec"]["include"];
    for (const Field& entry : include.IsText() ? std::vector{include} : include.Items()) Include(entry);
    ReadCompanions(object["spec"]["workloads"]);
    ReadReplayedDumps(object["spec"]["workloads"]);
    workloads_position_ = kube_.workload_count();
  }

  // The other objects in the templates' files count as if they were included.
  void ReadCompanions(const Field& workloads) {
    for (const Field& entry : workloads.IsList() ? workloads.Items() : std::vector<Field>{}) {
      if (entry.IsMap() && entry["template"].IsText() && !entry["gpus"]) OpenTemplate(entry["template"]);
    }
    for (const Document& object : companions_) Read(Field(object, diagnostics_), {});
  }

  // Their pods and controllers are kept for the replay. Their Nodes and all else count as if they were included.
  void ReadReplayedDumps(const Field& workloads) {
    std::set<std::string> seen;
    for (const Field& entry : workloads.IsList() ? workloads.Items() : std::vector<Field>{}) {
      if (!entry.IsMap() || !entry["replay"].IsText()) continue;
      const std::string path = PathIn(entry["replay"]);
      if (!seen.insert(FileIdentity(path)).second) continue;
      std::vector<DumpedObject>& dump = traces_.Dump(FileIdentity(path));
      for (const std::string& file : ListFiles(path, entry["replay"].Locate(), diagnostics_, log_)) {
        ReadFile(file, [&](const Field& object, std::string_view implied_kind) {
          std::optional<DumpedObject> kept = KeepForReplay(object, implied_kind);
          kept ? dump.push_back(std::move(*kept)) : Read(object, implied_kind);
        });
      }
    }
  }

  void Include(const Field& entry) {
    if (!entry.Text()) return;
    const std::string path = PathIn(entry);
    if (FileIdentity(path) == FileIdentity(scenario_->file())) {
      entry.Error("the file includes itself, which is a cycle", "remove this entry");
      return;
    }
    for (const std::string& file : ListFiles(path, entry.Locate(), diagnostics_, log_)) ReadOnce(file);
  }

  Scenario Assemble(const Field& object) {
    const PoolContext context{.software = devices_.Resolve(diagnostics_), .node_objects = kube_.nodes(), .log = &log_};
    Scenario scenario = ReadScenario(object, context);
    devices_.WarnOfNoEffect(scenario.node_groups, !context.node_objects.empty(), diagnostics_);
    if (scenario.name.empty() && !options_->inputs.empty()) {
      scenario.name = FileStem(scenario_->file().empty() ? InputNames().front() : scenario_->file());
    }
    const Field entries = object["spec"]["workloads"];
    // An `until` that is wrong has its own error, and must not also count as missing.
    const std::optional<Duration> until =
        object["spec"]["until"] ? std::optional(scenario.until.value_or(Duration{})) : std::nullopt;
    kube_.profiles().Read(object["spec"]["profiles"]);
    std::vector<Workload> own = ReadWorkloads(entries, {.until = until,
                                                        .pools = scenario.node_groups,
                                                        .keep_manifests = options_->keep_manifests,
                                                        .objects = &kube_,
                                                        .read_template = std::bind_front(&Loader::ReadTemplate, this),
                                                        .traces = &traces_,
                                                        .diagnostics = &diagnostics_});
    kube_.Finish(scenario, diagnostics_);
    ReadControlPlaneSettings(object["spec"]["controlPlane"], scenario.limits);
    CheckQueueNames(entries, scenario);
    scenario.events = ReadEvents(object["spec"], scenario);
    if (diagnostics_.error_count() == 0) CheckGpuResources(entries, scenario);
    const auto position = static_cast<std::ptrdiff_t>(kube_.KeptOfFirst(workloads_position_));
    const bool may_clash = !own.empty() && !scenario.workloads.empty();
    scenario.workloads.insert(scenario.workloads.begin() + position, std::make_move_iterator(own.begin()),
                              std::make_move_iterator(own.end()));
    if (may_clash) CheckCopyNames(entries, scenario.workloads);
    kube_.CheckWhole(scenario, diagnostics_);
    WarnOfQueuesAlike(scenario, AllInputs(), diagnostics_);
    return scenario;
  }

  std::optional<Workload> ReadTemplate(const Field& manifest, const TemplateOverrides& overrides) {
    if (manifest.IsMap()) {
      // One that a setting led into is a document of its own again, so that its errors have the paths of its file.
      const bool is_from_file = templates_.contains(FileIdentity(manifest.Locate().file));
      return kube_.ReadTemplate(
          is_from_file ? Field(edited_templates_.emplace_back(manifest.Copy()), diagnostics_) : manifest, overrides);
    }
    if (!manifest.IsText()) {
      manifest.Error("must be a manifest or the path of one", "write it as in template: pod.yaml");
      return std::nullopt;
    }
    const Document* document = OpenTemplate(manifest);
    return document == nullptr ? std::nullopt : kube_.ReadTemplate(Field(*document, diagnostics_), overrides);
  }

  const Document* OpenTemplate(const Field& path) {
    const auto [entry, is_new] = templates_.try_emplace(FileIdentity(PathIn(path)));
    template_files_.insert(entry->first);
    if (is_new) entry->second = ReadTemplateFile(path);
    return entry->second ? &*entry->second : nullptr;
  }

  std::optional<Document> ReadTemplateFile(const Field& path_field) {
    const std::string path = PathIn(path_field);
    const bool was_input = read_files_.contains(FileIdentity(path));
    if (was_input) {
      path_field.Warn(Quote(path) + " was given as an input before this Scenario, so it is also a workload of its own");
    }
    const std::size_t earlier_errors = diagnostics_.error_count();
    std::vector<Document> workloads, others;
    for (const std::string& file : ListFiles(path, path_field.Locate(), diagnostics_, log_)) {
      ReadFile(file, [&](const Field& object, std::string_view /*implied_kind*/) {
        (MakesPods(object) ? workloads : others).push_back(object.Copy());
      });
    }
    if (workloads.empty() && others.size() == 1) workloads.swap(others);  // Its reader says what is wrong with it.
    if (workloads.size() == 1) {
      if (!was_input) std::ranges::move(others, std::back_inserter(companions_));
      workloads.front().MarkAsOverlay();
      return std::move(workloads.front());
    }
    if (diagnostics_.error_count() == earlier_errors) {
      path_field.Error(fmt::format("{} holds {} objects that make pods", Quote(path), workloads.size()),
                       "keep one workload there, and list other files under `include`");
    }
    return std::nullopt;
  }

  const LoadOptions* options_;
  Diagnostics diagnostics_;
  InputLog log_;
  KubeObjects kube_;
  Traces traces_;
  DeviceConfiguration devices_;
  Overlays overlays_;
  Edits edits_;
  bool found_object_ = false;
  std::optional<Document> scenario_;
  std::size_t workloads_position_ = 0;  // How many manifests' workloads come before the Scenario's.
  std::deque<Document> companions_, edited_templates_;
  // All three go by FileIdentity.
  std::set<std::string> read_files_, template_files_;
  std::map<std::string, std::optional<Document>> templates_;
};

}  // namespace

LoadedScenario Load(const LoadOptions& options) {
  constexpr std::string_view kVariant = "variant=";
  LoadOptions sorted = options;
  for (const std::string& setting : options.settings) {
    if (setting.starts_with(kVariant)) sorted.overlays.push_back(setting.substr(kVariant.size()));
  }
  std::erase_if(sorted.settings, [&](const std::string& setting) { return setting.starts_with(kVariant); });
  return Loader(sorted).Load();
}

}  // namespace fakefleet
