#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/sim/control/controllers/manifests.h"

namespace fakefleet {
namespace {

// Half an hour on two workers.
Outcome RunOfLauncher(std::string_view container, std::string_view spec = "", std::string_view launcher = "",
                      std::string_view version = "v2beta1") {
  return RunOf(GpuNodes(2, "until: 1h") +
               fmt::format("apiVersion: kubeflow.org/{}\nkind: MPIJob\n"
                           "metadata: {{name: j, annotations: {{fakefleet/duration: 30m}}}}\n"
                           "spec: {{mpiReplicaSpecs: {{"
                           "Launcher: {{template: {{spec: {{containers: [{{name: c, image: i, {}}}]}}}}, {}}}, "
                           "Worker: {{replicas: 2, template: {{spec: {{containers: "
                           "[{{name: c, image: i, resources: {{limits: {{nvidia.com/gpu: 8}}}}}}]}}}}}}}}, {}}}\n",
                           version, container, launcher, spec));
}

TEST(Mpirun, FailsOnlyIfItsRanksPlainlyExceedTheSlots) {
  struct Case {
    bool fails;
    const char *container, *spec = "";
  };
  const std::vector<Case> cases{
      {true, "command: [mpirun, -np, '3', app]"},
      {false, "command: [mpirun, -np, '2', app]"},
      {false, "command: [mpirun, -np, '3', app]", "runLauncherAsWorker: true"},
      {false, "command: [mpirun, -np, '16', app]", "slotsPerWorker: 8"},
      {true, "command: [mpirun, -np, '17', app]", "slotsPerWorker: 8"},
      {false, "command: [mpirun, -np, '3', app]", "mpiImplementation: Intel"},
      {true, "command: [/opt/bin/mpiexec], args: [--allow-run-as-root, -x, A=$B, -mca, btl, ^a, -n, '3', app]"},
      {true, "command: [mpirun, --hostfile, /etc/mpi/hostfile, -np, '3', app]"},
      {true, "command: [mpirun, -np, '3', app, --oversubscribe]"},
      {false, "command: [mpirun, app, -np, '3']"},
      {true, "command: [mpirun, -np, '2', a, ':', -np, '1', b]"},
      {true, "command: [mpirun, -npernode, '2', app]"},
      {true, "command: [mpirun, --map-by, 'ppr:2:node', app]"},
      {true, "command: [mpirun, -np, '4', -npernode, '2', --map-by, 'ppr:2:node', app]"},
      {false, "command: [mpirun, -np, '3', -np, '2', app]"},
      {false, "command: [mpirun, -np, '3', --oversubscribe, app]"},
      {false, "command: [mpirun, -np, '3', --map-by, 'slot:PE=2,Over', app]"},
      {true, "command: [mpirun, -np, '3', --map-by, 'slot:NOOVERSUBSCRIBE', app]"},
      {false, "command: [mpirun, -np, '3', -mca, rmaps_base_oversubscribe, '1', app]"},
      {false, "command: [mpirun, -np, '3', app], env: [{name: OMPI_MCA_rmaps_base_oversubscribe, value: '1'}]"},
      {false, "command: [mpirun, -np, '3', app], envFrom: [{configMapRef: {name: a}}]"},
      {false, "command: [mpirun, -np, '3', -H, 'a:3', app]"},
      {false, "command: [mpirun, -np, '3', --hostfile, mine, app]"},
      {false, "command: [mpirun, -np, $(RANKS), app]"},
      {false, "command: [mpirun, -np]"},
      {false, "command: [horovodrun, -np, '3', app]"},
      {true, R"(command: [bash, -lc, "set -e\n# go\ncd /a && A=b exec mpirun \\\n -mca k 'a b' -np 3 app 2>&1\n"])"},
      {false, "command: [sh, -c, 'mpirun -np 3 $FLAGS app']"},
      {false, "command: [sh, -c, 'mpirun -np 3 app || true']"},
      {false, "command: [sh, -c, 'mpirun -np 3 app | tee log']"},
      {false, "command: [sh, -c, 'mpirun -np 3 app; sleep 9']"},
      {false, "command: [sh, -c, '. env.sh; mpirun -np 3 app']"},
      {false, "command: [sh, -c, 'export OMPI_MCA_rmaps_base_oversubscribe=1; mpirun -np 3 app']"},
      {false, "command: [sh, -c, 'echo mpirun -np 3 app']"}};
  for (const Case& c : cases) {
    SCOPED_TRACE(fmt::format("{} {}", c.container, c.spec));
    const Outcome run = RunOfLauncher(c.container, c.spec);
    EXPECT_EQ(run.Job("j").state, c.fails ? PodPhase::kFailed : PodPhase::kSucceeded);
    EXPECT_EQ(run.Metric("gpu_hours_useful"), c.fails ? 0 : 8);
  }
}

TEST(Mpirun, EndsItsJobOnceTheRetriesAreUsed) {
  struct Case {
    const char *version, *spec, *launcher;
    double finished;
    int workers_left;
  };
  const std::vector<Case> cases{{"v2beta1", "", "", 10 + 20 + 40 + 80 + 160, 2},
                                {"v2beta1", "runPolicy: {backoffLimit: 8, cleanPodPolicy: All}", "", 310 + 600, 0},
                                {"v2beta1", "runPolicy: {backoffLimit: 0}", "", 0, 2},
                                {"v2beta1", "", "restartPolicy: Never", 0, 2},
                                {"v1", "cleanPodPolicy: Running", "", 0, 0}};
  for (const Case& c : cases) {
    SCOPED_TRACE(fmt::format("{} {} {}", c.version, c.spec, c.launcher));
    const Outcome run = RunOfLauncher("command: [mpirun, -np, '5', hunter2]", c.spec, c.launcher, c.version);
    EXPECT_EQ(run.Job("j").state, PodPhase::kFailed);
    EXPECT_EQ(run.Job("j").finished, c.finished);
    EXPECT_EQ(run.Metric("pods_running"), c.workers_left);
    EXPECT_THAT(run.Pod("j-launcher").message, testing::HasSubstr("to satisfy the 5 slots"));
    EXPECT_THAT(run.result.warnings, testing::Contains(testing::HasSubstr("set slotsPerWorker to 3")));
    EXPECT_THAT(run.result.warnings, testing::Each(testing::Not(testing::HasSubstr("hunter2"))));
  }
}

}  // namespace
}  // namespace fakefleet
