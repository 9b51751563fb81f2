#include <gmock/gmock.h>

#include "tests/e2e/pipeline.h"

namespace fakefleet {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr std::string_view kNode = R"(apiVersion: v1
kind: Node
metadata:
  name: gpu
status:
  capacity: {cpu: 8, memory: 8Gi, pods: 110, nvidia.com/gpu: 2}
)";

constexpr std::string_view kDeployment = R"(apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 3
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      labels:
        app: web
      annotations:
        note: café 😀
    spec:
      containers:
      - name: main
        image: web
        command: [sh, -c, 'echo ${HOME} “{{ x }}”']
        resources:
          limits:
            nvidia.com/gpu: 1
)";

constexpr std::string_view kHelmPreamble = R"(Pulled: example.com/charts/web:1.0
Digest: sha256:00
Release "web" does not exist. Installing it now.
NAME: web
LAST DEPLOYED: Fri Jan 31 09:30:00 2025
NAMESPACE: default
STATUS: pending-install
REVISION: 1
COMPUTED VALUES:
replicas: 3

HOOKS:
MANIFEST:
---
# Source: web/templates/empty.yaml
---
# Source: web/templates/all.yaml
)";

constexpr std::string_view kHelmNotes = "\nNOTES:\n1. Get the URL: run\n\texport POD=$(kubectl get pods)\n";

class FilesTest : public PipelineTest {
 protected:
  FilesTest() {
    Write("node", kNode);
    Write("web", kDeployment);
    Write("clean", std::string(kNode).append("---\n").append(kDeployment));
    Write("json", Output({"render", "clean", "-o", "json"}));
    Write("preamble", kHelmPreamble);
    Write("notes", kHelmNotes);
    Write("bom", "\xef\xbb\xbf");
  }

  // What is left of a run that has one pod too many for the node, and no warning.
  void ExpectCleanResult(const std::string& script) const {
    SCOPED_TRACE(script);
    const Outcome outcome = Shell(R"(show() { ff render --at 1m "$@"; }; )" + script);
    EXPECT_EQ(outcome.err, "");
    EXPECT_EQ(outcome.out, Output({"render", "--at", "1m", "clean"}));
    EXPECT_THAT(outcome.out, AllOf(HasSubstr("web-2"), HasSubstr("Running"), HasSubstr("Pending")));
  }
};

TEST_F(FilesTest, EveryEncodingGivesTheCleanResult) {
  for (const std::string source : {"clean", "json"}) {
    for (const std::string filter : {
             "cat bom -",
             R"(sed 's/$/\r/')",
             R"(tr '\n' '\r')",
             "cat bom - | iconv -f UTF-8 -t UTF-16LE",
             "cat bom - | iconv -f UTF-8 -t UTF-16BE",
             "cat bom - | iconv -f UTF-8 -t UTF-32LE",
             "cat bom - | iconv -f UTF-8 -t UTF-32BE",
             "gzip",
             "cat bom - | iconv -f UTF-8 -t UTF-16LE | gzip",
             "{ dd bs=1 count=99 2>/dev/null | gzip; gzip; }",
             "sed 's/^/    /'",
         }) {
      const std::string saved = "cat " + source + " | " + filter;
      ExpectCleanResult(saved + " > saved; show saved");
      ExpectCleanResult(saved + " | show -");
    }
  }
}

TEST_F(FilesTest, WhatToolsPrintGivesTheCleanResult) {
  for (const std::string script : {
           "{ cat bom node bom; echo ---; cat bom web; } | show -",
           "{ echo ---; echo ---; cat clean; echo ...; echo ---; echo '# no more'; } | show -",
           "cat preamble clean notes | show -",
           R"(cat preamble clean notes | sed 's/$/\r/' | show -)",
           "{ cat preamble node notes; echo ---; cat web; } | show -",
           R"(sed 's/^    spec:/&\n      nodeSelector:\n      tolerations: null\n      affinity: {}/' clean | show -)",
           R"(sed 's/matchLabels:/& \&l/; s/^        app: web/        <<: *l/' clean | show -)",
           "sed 's/replicas: 3/replicas: 0b11/; s/pods: 110/pods: 0156/; s/app: web/app: 0e4a51/' clean | show -",
           R"(ff render node -o json > a; ff render web -o json > b; cat bom a bom b | show -)",
           R"({ ff render node -o json | tr -d '\n'; echo; ff render web -o json | tr -d '\n'; } | show -)",
           R"(ff render node -o json | sed '$s/}$/,}/' > a; show a web)",
           "mkdir -p d/e; cp node d/A.YAML; gzip < web > d/e/b.yml.GZ; cp notes d/NOTES.txt; show d",
       }) {
    ExpectCleanResult(script);
  }
}

TEST_F(FilesTest, CharactersAndLinesSurviveTheEndsOfBlocks) {
  std::string padding;
  for (int line = 0; line < 30'000; ++line) padding += "# 😀é\n";
  Write("long", padding + Read("clean") + padding);
  ExpectCleanResult("cat bom long | iconv -f UTF-8 -t UTF-16BE | gzip | show -");
  ExpectCleanResult(R"(tr '\n' '\r' < long | show -)");
  ExpectRefusals({{R"(sed 's/^  replicas/\treplicas/' long | gzip | run -)", "<stdin>:30013: ", "tabs"},
                  {R"(LC_ALL=C sed 's/caf/\xe9/' long | run -)", "<stdin>:30022: ", "Latin-1"}});
}

TEST_F(FilesTest, AScenarioAndAllThatItNamesMayBeGzipped) {
  Write("s", R"({apiVersion: fakefleet/v1, kind: Scenario, spec: {include: [d/node.yaml.gz],
      workloads: [{name: w, template: d/web.yaml.gz}, {name: t, trace: t.csv.gz}]}})");
  Write("t", "name,submit,duration,gpus\na,0,60,0\n");
  const Outcome outcome = Shell(
      "mkdir d; gzip < node > d/node.yaml.gz; gzip < web > d/web.yaml.gz; gzip < t > t.csv.gz; gzip < s > z.yaml.gz;"
      "ff run .");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(Rows("select scenario from runs"), Words{"z"});
  EXPECT_EQ(Rows("select name from jobs order by name"), (Words{"a", "w-0"}));
}

TEST_F(FilesTest, ATableIsReadInTheEncodingThatIsNamed) {
  std::string table = "name,submit,duration,gpus\n";
  for (int row = 0; row < 12'000; ++row) table += "a,1000,1,0\n";  // More than one chunk.
  Write("t", table + "café€,0,60,0\n");
  Write("s", "{apiVersion: fakefleet/v1, kind: Scenario, spec: {workloads: [{name: t, trace: é.csv}]}}");
  for (const std::string script : {
           "iconv -f UTF-8 -t CP1252 t | show - --encoding windows-1252",
           "iconv -f UTF-8 -t CP1252 t | gzip > é.csv; show s --encoding cp1252",
           "iconv -f UTF-8 -t UTF-16BE t > t.csv; show t.csv --encoding utf-16be",
           "cat bom t | show - --encoding windows-1252",
           "{ echo +/v8 title; cat t; } | show -",  // It only looks like UTF-7.
       }) {
    const Outcome outcome = Shell(R"(show() { ff render --at 1s node "$@"; }; )" + script);
    EXPECT_THAT(outcome.out, HasSubstr("café€")) << script << outcome.err;
  }
  ExpectRefusals({{"iconv -f UTF-8 -t CP1252 t | run -", "<stdin>:12002: ", "--encoding"},
                  {"run t --encoding klingon", "t: ", "klingon is not known"},
                  {"run t --encoding ascii", "t: ", "another encoding"}});
}

TEST_F(FilesTest, GzipLeavesTheDigestAsItIs) {
  ASSERT_EQ(Shell("ff run clean && gzip < clean | ff run -").status, 0);
  EXPECT_EQ(Rows("select count(*), count(distinct input_digest) from runs"), Words{"2|1"});
}

TEST_F(FilesTest, OtherFormatsAreNamed) {
  ExpectRefusals({
      {"gzip < clean | head -c 200 > f; run f", "f: ", "cut short"},
      {"{ gzip < node; cat web; } > f; run f", "f: ", "damaged"},
      {"gzip < clean | gzip > f; run f", "f: ", "gzip compressed"},
      {"tar cf f clean; run f", "f: ", "tar archive"},
      {"tar czf f clean; run f", "f: ", "tar archive"},
      {"python3 -m zipfile -c f.xlsx clean; run f.xlsx", "f.xlsx: ", "Zip archive"},
      {"iconv -t UTF-16LE clean > f; run f", "f: ", "UTF-16 without a byte order mark"},
      {R"(printf '%%PDF-1.4\n1 0 obj\n' | run -)", "<stdin>: ", "PDF"},
      {R"(printf '{\\rtf1\\ansi\nsubmit,duration,gpus,note\\\n0,1,1,a}' > f.csv; run f.csv)", "f.csv: ", "Rich Text"},
      {R"(printf '\050\265\057\375\4\0' > f; run f)", "f: ", "Zstandard"},
      {R"(printf '\3757zXZ\0\0\4' > f; run f)", "f: ", "XZ"},
      {"rm f; ff run clean --db f; run f", "f: ", "SQLite"},
      {R"(run "$0")", "fakefleet: ", "ELF"},
      {"{ cat bom clean | iconv -f UTF-8 -t UTF-16LE; echo; } > f; run f", "f: ", "UTF-16LE"},
      {R"(LC_ALL=C sed 's/caf/\xe9/' clean > f; run f)", "f:22: ", "Latin-1"},
      {R"(printf '{"a": "\351"}' > f; run f)", "f:1: ", "Latin-1"},
      {R"(printf '\n<!DOCTYPE html>\n<p>a: b: c' > f; run f)", "f:2: ", "web page"},
      {R"(printf 'NAME   READY   STATUS\nweb    1/1     Running\n' | run -)", "<stdin>:1: ", "-o json"},
      {R"(printf 'Name:    web\nLabels:  a: b\n' | run -)", "<stdin>:1: ", "describe"},
      {R"(printf '$ kubectl describe pod web\nName:    web\n' | run -)", "<stdin>:1: ", "kubectl get"},
      {R"(printf 'Name:    web\nLabels:  app=web\n' | run -)", "<stdin>:1: ", "kubectl get"},
  });
}

TEST_F(FilesTest, WhatCameWithAPasteIsNamed) {
  const auto around = [](const std::string& before, const std::string& after) {
    return "{ echo '" + before + "'; cat web; echo '" + after + "'; } | run -";
  };
  ExpectRefusals({
      {around("cat <<EOF | kubectl apply -f -", "EOF"), "<stdin>:1: ", "here-document"},
      {around("kubectl apply -f - <<EOF\n---", "EOF"), "<stdin>:1: ", "here-document"},
      {around("", "EOF"), "<stdin>:25: ", "here-document"},
      {around("```yaml", "```"), "<stdin>:1: ", "Markdown"},
      {around("$ kubectl get deploy -o yaml", ""), "<stdin>:1: ", "prompt"},
      {around("", "me@host:~$"), "<stdin>:25: ", "prompt"},
      {around("{{- if .Values.web }}", "{{- end }}"), "<stdin>:1: ", "unrendered template"},
      {"cat preamble node notes web | run -", "<stdin>:28: ", "NOTES"},
      {"cat node web | ff validate --strict -", "<stdin>:8: ", "---"},
      {R"(printf '{"kind": "Pod", // a note\n "spec": 1}' | run -)", "<stdin>:1: ", "comment"},
      {R"(printf '{ /* a note */ "kind": "Pod"}' | run -)", "<stdin>:1: ", "comment"},
      {R"(printf '{"a": "%200000s",}' x | run -)", "<stdin>:1: ", "trailing comma"},
      {R"(printf '{"a": ${A}, "b": 1}' | run -)", "<stdin>:1: ", "variable"},
  });
}

TEST_F(FilesTest, WhatIsWrongWithALineIsNamed) {
  const auto edited = [](const std::string& edit) { return "sed '" + edit + "' web > f; run f"; };
  ExpectRefusals({
      {edited(R"(s/^  replicas/\treplicas/)"), "f:6: ", "tabs"},
      {edited("s/^  replicas/\u00a0\u00a0replicas/"), "f:6: ", "no-break"},
      {edited("s/^      annotations/      \u00a0annotations/"), "f:14: ", "no-break"},
      {edited("s/replicas: /replicas:\u00a0/"), "f:", "no-break"},
      {edited("s|note: .*|“fakefleet/duration”: 1h|"), "f:15: ", "curly quotes"},
      {edited("s/gpu: 1/gpu: “1”/"), "f:23: ", "curly quotes"},
      {edited("s/Deployment/“Deployment”/"), "f:2: ", "curly quotes"},
      {edited("s/- name/– name/"), "f:18: ", "dash"},
      {edited("s/replicas: 3/replicas: {{ .Values.replicas }}/"), "f:6: ", "unrendered template"},
      {edited("s/name: web/name: web-{{ .Release.Name }}/"), "f:4: ", "unrendered template"},
      {edited("s/replicas: 3/replicas: ${REPLICAS}/"), "f:6: ", "envsubst"},
      {edited("s/gpu: 1/gpu: $GPUS/"), "f:23: ", "envsubst"},
      {edited("s/name: web/name: <YOUR_NAME>/"), "f:4: ", "placeholder"},
      {edited(R"(s/^kind/\x1b[36mkind/)"), "f:2: ", "colour"},
      {edited("s/app: web/app: yes/"), "f:13: ", "reads it as true"},
      {edited("s/name: web/name: 012/"), "f:4: ", "reads it as 10"},
      {edited("s/app: web/app: 0e4451/"), "f:13: ", "reads it as 0"},
  });
}

TEST_F(FilesTest, TheSourcesOfHelmAndKustomizeAreNotTakenForManifests) {
  ExpectRefusals({
      {"mkdir -p c/web/templates; touch c/web/Chart.yaml; cp web c/web/templates/a.yaml; run c",
       "c/web: ", "helm template"},
      {"echo 'replicas: 3' > values.yaml; run clean values.yaml", "values.yaml:1: ", "helm template"},
      {"mkdir k; cp clean k/a.yaml; echo 'namePrefix: a-' > k/kustomization.yaml; run k",
       "k/kustomization.yaml:1: ", "kubectl kustomize"},
      {"echo 'resources: [https://example.com/a]' > k/kustomization.yaml; run k",
       "resources[0]: ", "kubectl kustomize"},
      {"echo 'resources: [../base]' > k/kustomization.yaml; run k", "resources[0]: ", "no such file"},
      {"echo 'resources: [../k]' > k/kustomization.yaml; run k", "resources[0]: ", "list each other"},
      {"echo 'resource: [a.yaml]' > k/kustomization.yaml; run k", "resource: ", "did you mean"},
      {"echo 'resources: []' > k/kustomization.yaml; run k", "k: ", "lists none"},
      {"echo '{kind: Kustomization, resources: [a.yaml]}' | run clean -", "<stdin>:1: ", "its folder"},
  });
}

TEST_F(FilesTest, AKustomizationStandsForWhatItLists) {
  ASSERT_EQ(Shell("mkdir -p all/base all/prod/jobs all/prod/unlisted").status, 0);
  for (const std::string path : {"base/b", "base/old", "prod/a", "prod/old", "prod/jobs/c", "prod/unlisted/old"}) {
    Write("all/" + path + ".yaml", "{apiVersion: v1, kind: Pod, metadata: {name: " + path.substr(path.rfind('/') + 1) +
                                       "}, spec: {containers: [{name: c, image: i}]}}");
  }
  Write("all/base/Kustomization", "resources: [b.yaml]");
  Write("all/prod/kustomization.yml", "{resources: [jobs, a.yaml], bases: [../base], patches: []}");
  const auto pods_of = [this](const std::string& input) {
    EXPECT_EQ(Shell("rm -f fakefleet.db; ff run " + input).status, 0);
    return Rows("select name from pods");
  };
  EXPECT_EQ(pods_of("all/prod"), (Words{"c", "a", "b"}));
  EXPECT_EQ(pods_of("all/prod/kustomization.yml"), (Words{"c", "a", "b"}));
  EXPECT_EQ(pods_of("all"), (Words{"b", "c", "a"}));
}

TEST_F(FilesTest, ControllersOfOneNameHavePodsOfDifferentNames) {
  EXPECT_THAT(Shell("sed s/Deployment/StatefulSet/ web > set; ff render web set").out,
              AllOf(HasSubstr("web-deployment-2"), HasSubstr("web-2"), Not(HasSubstr("web-statefulset"))));
}

TEST_F(FilesTest, WarnsOfGpuAwareSchedulingsNodeLabels) {
  const std::string labels = "labels: {telemetry.aware.scheduling.p/gas-disable-card0: \"true\"}";
  for (const std::string& script : {"sed 's|^metadata:|&\\n  " + labels + "|' node | ff validate -",
                                    "ff validate --set 'pools.a={name: a, " + labels + "}'"}) {
    EXPECT_THAT(Shell(script).err, HasSubstr("node labels are not modelled")) << script;
  }
}

}  // namespace
}  // namespace fakefleet
