#pragma once

#include "models/kube/pod_volume.h"
#include "scenarios/document/field.h"
#include "scenarios/kube/pods/pod_template.h"

namespace fakefleet {

// Of the spec of a PersistentVolume or a claim.
AccessModes ReadAccessModes(const Field& spec);
bool ReadIsBlock(const Field& spec);
Amount ReadStorage(const Field& parent, std::string_view key);  // The `storage` in the map at `key`.

// `holder` is a PersistentVolumeClaim, or a template of one.
ClaimSpec ReadClaimSpec(const Field& holder);

// Each adds to the draft's pod: its own `volumes` that have claims, and a StatefulSet's `volumeClaimTemplates`.
void ReadPodVolumes(const Field& volumes, bool keep_manifests, PodDraft& draft);
void ReadClaimTemplates(const Field& templates, bool keep_manifests, PodDraft& draft);

// Replaces any volume of the same name.
void AddPodVolume(PodVolume volume, const Field& source, PodDraft& draft);

}  // namespace fakefleet
