#pragma once

#include <optional>
#include <string>

#include "models/core/time.h"
#include "scenarios/document/field.h"

namespace fakefleet {

// Doubts any key that ObjectMeta does not have.
void CheckMetadataKeys(const Field& metadata);

// The checked metadata.name of an object that must have one. Empty after an error.
std::string ReadName(const Field& object);
// The same, and doubts any key that an object with a spec and a status does not have.
std::string ReadCheckedName(const Field& object);

// metadata.namespace, or "default".
std::string ReadNamespace(const Field& metadata);

// Whether an API server has stored the object, so that what it filled in can be trusted.
bool IsLive(const Field& metadata);

// The object, marked with where it came from.
Field WithOrigin(const Field& object);

// The annotations under fakefleet/.
struct Annotations {
  std::optional<Duration> submit_at, duration, estimate, checkpoint;
  std::optional<Field> profile;
  std::optional<double> gpu_use;
};

// A time, or `continuous`, which is 0.
std::optional<Duration> ReadCheckpoint(const Field& field);

// The part of a card that a job keeps busy: a number, which an annotation holds as text.
std::optional<double> ReadGpuUse(const Field& field);

Annotations ReadAnnotations(const Field& metadata);

// fakefleet/cuda, which belongs to a pod and not to its job. Empty if it is not stated.
std::string ReadCudaVersion(const Field& metadata);

}  // namespace fakefleet
