#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace fakefleet {

struct RequestRate {
  double per_second = 0;  // Negative: no limit.
  std::int32_t burst = 0;
  bool operator==(const RequestRate&) const = default;
};

// A program of the control plane. It has one setting for the rate of its requests.
enum class Program : std::uint8_t {
  kScheduler,
  kControllerManager,
  kTrainingOperator,
  kMpiOperator,
  kVolcanoScheduler,
  kVolcanoControllers,
  kKueue,
};

struct ProgramInfo {
  std::string_view qps_key, burst_key;  // In a Scenario's `controlPlane`.
  std::string_view own_setting;
  RequestRate rate;  // The default in its source.
};

// In the order of Program.
inline constexpr auto kPrograms = std::to_array<ProgramInfo>({
    {"qps", "burst", "clientConnection.qps", {50, 100}},
    {"controllerQps", "controllerBurst", "--kube-api-qps", {20, 30}},
    {"trainingOperatorQps", "trainingOperatorBurst", "--kube-api-qps", {20, 30}},
    {"mpiOperatorQps", "mpiOperatorBurst", "--kube-api-qps", {5, 10}},
    {"volcanoQps", "volcanoBurst", "--kube-api-qps", {2000, 2000}},
    {"volcanoControllerQps", "volcanoControllerBurst", "--kube-api-qps", {50, 100}},
    {"kueueQps", "kueueBurst", "clientConnection.qps", {300, 500}},
});
inline constexpr std::string_view kSchedulerSpeedKey = "schedulerSpeed";

// How fast a real control plane goes.
struct ControlPlaneLimits {
  std::array<RequestRate, kPrograms.size()> rates = [] {
    std::array<RequestRate, kPrograms.size()> defaults;
    for (std::size_t i = 0; i < defaults.size(); ++i) defaults.at(i) = kPrograms.at(i).rate;
    return defaults;
  }();
  double scheduler_speed = 1;  // It divides what kube-scheduler's attempts cost.

  RequestRate& operator[](Program program) { return rates.at(static_cast<std::size_t>(program)); }
  const RequestRate& operator[](Program program) const { return rates.at(static_cast<std::size_t>(program)); }
};

// A client of the API server. It has its program's rate to itself.
enum class ApiClient : std::uint8_t {
  kScheduler,
  kVolcanoScheduler,
  kKueue,
  kJobController,
  kReplicaSetController,
  kStatefulSetController,
  kDaemonSetController,
  kReplicationController,
  kTrainingOperator,
  kMpiOperator,
  kVolcanoControllers,
};

struct ApiClientInfo {
  std::string_view key, name;
  Program program{};
};

// In the order of ApiClient.
inline constexpr auto kApiClients = std::to_array<ApiClientInfo>({
    {"kube-scheduler", "the scheduler", Program::kScheduler},
    {"volcano-scheduler", "Volcano's scheduler", Program::kVolcanoScheduler},
    {"kueue", "Kueue", Program::kKueue},
    {"job-controller", "the Job controller", Program::kControllerManager},
    {"replicaset-controller", "the ReplicaSet controller", Program::kControllerManager},
    {"statefulset-controller", "the StatefulSet controller", Program::kControllerManager},
    {"daemonset-controller", "the DaemonSet controller", Program::kControllerManager},
    {"replication-controller", "the replication controller", Program::kControllerManager},
    {"training-operator", "the training operator", Program::kTrainingOperator},
    {"mpi-operator", "the MPI operator", Program::kMpiOperator},
    {"volcano-controllers", "Volcano's job controller", Program::kVolcanoControllers},
});

}  // namespace fakefleet
