#include <fmt/format.h>

#include <optional>
#include <span>
#include <utility>

#include "scenarios/document/read.h"
#include "scenarios/kube/api/names.h"
#include "scenarios/kube/workloads/mpijob.h"

namespace fakefleet {
namespace {

// Copies a document, with a value put at the end of a path.
struct Rewriter {
  using Steps = std::span<const std::string_view>;

  static ValueType ParentOf(std::string_view step) {
    return step == EditedTemplate::kFirstItem || step == EditedTemplate::kNewItem ? ValueType::kList : ValueType::kMap;
  }

  void Write(std::string_view key, ValueId place, Steps steps) {
    if (steps.empty() || old.Type(place) == ValueType::kNull) {
      WriteNew(key, old.Line(place), steps);
    } else if (old.Type(place) == ParentOf(steps.front())) {
      WriteMembers(key, place, steps);
    } else {
      edited.AddCopy(key, old, place);
    }
  }

  // Where the path has left the old document. `line` is that of the last old value on it.
  void WriteNew(std::string_view key, int line, Steps steps) {
    if (steps.empty()) {
      edited.AddCopy(key, value, kRootValue, line);
    } else if (steps.front() != EditedTemplate::kFirstItem) {
      edited.Open(key, line, ParentOf(steps.front()));
      WriteNew(steps.front() == EditedTemplate::kNewItem ? "" : steps.front(), line, steps.subspan(1));
      edited.Close();
    }
  }

  void WriteMembers(std::string_view key, ValueId parent, Steps steps) {
    const bool is_map = old.Type(parent) == ValueType::kMap;
    const int line = old.Line(parent);
    edited.Open(key, line, old.Type(parent));
    for (const ValueId member : old.MembersOf(parent)) {
      if (is_map ? old.Key(member) == steps.front()
                 : steps.front() == EditedTemplate::kFirstItem && old.Position(member) == 0) {
        Write(old.Key(member), member, steps.subspan(1));
      } else {
        edited.AddCopy(old.Key(member), old, member);
      }
    }
    if (is_map && !old.Find(parent, steps.front())) WriteNew(steps.front(), line, steps.subspan(1));
    if (steps.front() == EditedTemplate::kNewItem) WriteNew("", line, steps.subspan(1));
    edited.Close();
  }

  const Document& old;
  const Document& value;
  Document edited;
};

struct LabelKeys {
  std::string_view job, role, owner, owner_value;
};

LabelKeys LabelKeysOf(MpiVersion version) {
  if (version == MpiVersion::kV2beta1) {
    return {"training.kubeflow.org/job-name", "training.kubeflow.org/job-role", "training.kubeflow.org/operator-name",
            "mpi-operator"};
  }
  if (version == MpiVersion::kV1) {
    return {"training.kubeflow.org/job-name", "training.kubeflow.org/replica-type",
            "training.kubeflow.org/operator-name", "mpijob-controller"};
  }
  return {"mpi_job_name", "mpi_role_type", "group_name", "kubeflow.org"};
}

Role& AddRole(const EditedTemplate& pod, std::string_view name, MpiVersion version, WorkloadBuilder& builder) {
  // A template's rules select by the name in its manifest, whatever its workload is called.
  const Field stated = builder.object["metadata"]["name"];
  const std::string_view job = IsStated(stated) ? TextOrEmpty(stated) : builder.context.name;
  const LabelKeys keys = LabelKeysOf(version);
  Labels labels;
  labels.emplace(keys.owner, keys.owner_value);
  labels.emplace(keys.role, name);
  if (version == MpiVersion::kV1 && name == "launcher") labels.emplace("training.kubeflow.org/job-role", "master");
  labels.emplace(keys.job, HasForm(job, NameForm::kLabelValue) ? job : "");
  Role& role = builder.job.roles.emplace_back(builder.ReadRole(pod.field(), std::move(labels)));
  builder.templates.pop_back();  // The edited copy does not last.
  role.suffix = fmt::format("-{}", name);
  return role;
}

}  // namespace

EditedTemplate::EditedTemplate(const Field& pod_template)
    : document_(pod_template.Locate().file, pod_template.Path()),
      diagnostics_(&pod_template.diagnostics()),
      origin_(pod_template.origin()) {
  document_.AddCopy({}, pod_template.Copy(), kRootValue);
}

void EditedTemplate::Set(std::initializer_list<std::string_view> steps, std::string_view yaml) {
  const std::optional<Document> value = ParseDocument(yaml, {.file = document_.file(), .line = 1}, *diagnostics_);
  if (!value) return;
  Rewriter rewriter{.old = document_, .value = *value, .edited = Document(document_.file(), document_.root_path())};
  rewriter.Write({}, kRootValue, {steps.begin(), steps.size()});
  document_ = std::move(rewriter.edited);
}

void AddMpiWorkers(const EditedTemplate& pod, std::int64_t replicas, MpiVersion version, WorkloadBuilder& builder) {
  Role& role = AddRole(pod, "worker", version, builder);
  role.replicas = static_cast<std::uint32_t>(replicas);
  role.indexed = true;
  role.replaced_if_failed = version <= MpiVersion::kV1alpha2;  // The alphas keep them in a StatefulSet.
}

Role& AddMpiLauncher(const EditedTemplate& pod, MpiVersion version, WorkloadBuilder& builder) {
  Role& role = AddRole(pod, "launcher", version, builder);
  role.is_launcher = true;
  role.replaced_if_failed = version != MpiVersion::kV1;  // The others run it in a batch Job.
  return role;
}

}  // namespace fakefleet
