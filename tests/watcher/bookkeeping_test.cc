#include <gmock/gmock.h>

#include "codec/inputs.h"
#include "ingest/kubernetes/coverage_ledger.h"
#include "ingest/kubernetes/discovery.h"
#include "ingest/kubernetes/identity.h"
#include "ingest/kubernetes/own_cluster.h"
#include "ingest/kubernetes/watch_targets.h"

namespace poolbook::kube {
namespace {

using testing::ElementsAre;
using testing::Key;
using testing::Pair;

TEST(CoverageLedger, ASourceIsCoveredOnlyWhileEveryWatchIs) {
  CoverageLedger ledger{"management"};
  ledger.expect("b");
  EXPECT_TRUE(ledger.behind("a", "not listed yet", {}));
  EXPECT_FALSE(ledger.caught_up("a"));
  EXPECT_FALSE(ledger.behind("b", "not listed yet", {}));
  EXPECT_EQ(ledger.caught_up("b").value().event.envelope.type, EventType::coverage_started);
  EXPECT_FALSE(ledger.caught_up("a"));

  const Timestamp heard{std::chrono::hours{1}};
  EXPECT_EQ(std::get<Coverage>(ledger.behind("a", "no answer", heard).value().change).since, heard);
  EXPECT_FALSE(ledger.behind("b", "no answer", heard));
  ledger.store_failed();
  EXPECT_TRUE(ledger.behind("b", "no answer", heard));
}

Item cluster(EventType type, const std::string& ns, const std::string& spec = "{}") {
  const std::string json =
      R"({"apiVersion":"cluster.x-k8s.io/v1beta2","kind":"Cluster","metadata":{"name":"c","uid":"u",)"
      R"("namespace":")" +
      ns + R"("},"spec":)" + spec + "}";
  return *make_input({.type = type, .source = "management"}, json, Arrival::watched);
}

TEST(WatchTargets, FollowsClustersAndWhatTheyReferTo) {
  WatchTargets targets;
  targets.apply({cluster(EventType::object_added, "a",
                         R"({"infrastructureRef":{"apiGroup":"x.cluster.x-k8s.io","kind":"Site"},)"
                         R"("controlPlaneRef":{"apiVersion":"y.cluster.x-k8s.io/v1","kind":"Brain"}})"),
                 cluster(EventType::object_added, "b", R"({"infrastructureRef":{"apiVersion":"v1","kind":"Secret"}})"),
                 cluster(EventType::object_added, "c"), cluster(EventType::object_deleted, "a"),
                 CompleteList{.group = "cluster.x-k8s.io", .kind = "Cluster", .ns = "b"}});
  EXPECT_THAT(targets.clusters, ElementsAre(Pair(QualifiedName{"c", "c"}, "u")));
  EXPECT_THAT(targets.kinds,
              ElementsAre(GroupKind{"x.cluster.x-k8s.io", "Site"}, GroupKind{"y.cluster.x-k8s.io", "Brain"}));
  EXPECT_EQ(WatchTargets::parse(targets.text()), targets);
}

TEST(Discovery, TakesEachKindInTheBestVersionThatServesIt) {
  const std::string group = "infrastructure.cluster.x-k8s.io";
  Discovery discovery = Discovery::of_cluster_api({{group, "Flock"}});
  EXPECT_THAT(discovery.paths_in(R"({"groups":[{"name":"apps","versions":[{"version":"v1"}]},
      {"name":"infrastructure.cluster.x-k8s.io","versions":[{"version":"v1beta1"},{"version":"v1beta2"}],
       "preferredVersion":{"version":"v1beta2"}}]})"),
              ElementsAre("/apis/" + group + "/v1beta2", "/apis/" + group + "/v1beta1"));
  discovery.add(R"({"groupVersion":"infrastructure.cluster.x-k8s.io/v1beta2","resources":[
      {"name":"awsmachinepools/status","kind":"AWSMachinePool","namespaced":true},
      {"name":"awsmachinepools","kind":"AWSMachinePool","namespaced":true},
      {"name":"awsmachinetemplates","kind":"AWSMachineTemplate","namespaced":true}]})");
  discovery.add(R"({"groupVersion":"infrastructure.cluster.x-k8s.io/v1beta1","resources":[
      {"name":"awsmachinepools","kind":"AWSMachinePool","namespaced":true},
      {"name":"flocks","kind":"Flock","namespaced":true}]})");
  ASSERT_THAT(discovery.served(), ElementsAre(Key(GroupKind{group, "AWSMachinePool"}), Key(GroupKind{group, "Flock"})));
  EXPECT_EQ(discovery.served().begin()->second.target(ListPage{.limit = 1}),
            "/apis/" + group + "/v1beta2/awsmachinepools?limit=1");
  EXPECT_EQ(discovery.served().rbegin()->second.version, "v1beta1");
  EXPECT_THROW(std::ignore = discovery.paths_in("{}"), InputError);
}

TEST(Discovery, OfKarpenterTakesItsTwoKindsAlone) {
  Discovery discovery = Discovery::of_karpenter();
  EXPECT_THAT(discovery.paths_in(R"({"groups":[{"name":"cluster.x-k8s.io","versions":[{"version":"v1beta2"}]},
      {"name":"karpenter.sh","versions":[{"version":"v1beta1"}]}]})"),
              ElementsAre("/apis/karpenter.sh/v1beta1"));
  discovery.add(R"({"groupVersion":"karpenter.sh/v1beta1","resources":[
      {"name":"nodeoverlays","kind":"NodeOverlay"},{"name":"nodepools/status","kind":"NodePool"},
      {"name":"nodepools","kind":"NodePool","namespaced":false}]})");
  ASSERT_THAT(discovery.served(), ElementsAre(Key(GroupKind{"karpenter.sh", "NodePool"})));
  EXPECT_TRUE(discovery.served().begin()->second.optional);
}

TEST(OwnCluster, IsNamedAfterItsContext) {
  for (const auto& [context, name] :
       std::map<std::string, std::string>{{"kind-dev", "kind-dev"},
                                          {"prod--a.k8s.local", "prod--a.k8s.local"},
                                          {"arn:aws:eks:eu-west-1:111122223333:cluster/Prod_1", "prod-1"},
                                          {"gke_shop_europe-west1_prod", "gke-shop-europe-west1-prod"},
                                          {"kubernetes-admin@kubernetes", "kubernetes-admin-kubernetes"},
                                          {"shop/api-prod:6443/kube:admin", "shop-api-prod-6443-kube-admin"},
                                          {".. my cluster (old) ", "my-cluster-old"},
                                          {"/", "cluster"},
                                          {"", "in-cluster"}}) {
    EXPECT_EQ(default_cluster_name(context).text(), "default/" + name);
  }
}

TEST(ClusterIdentity, GoesByUidAndElseByServer) {
  const ClusterIdentity known{.uid = "u", .server = "here", .epoch = 3};
  EXPECT_EQ(ClusterIdentity::parse(known.text()), known);
  EXPECT_EQ(recognize(known, {.uid = "u", .server = "there"}, false).epoch, 3);
  EXPECT_EQ(recognize(known, {.server = "here"}, false), known);
  EXPECT_THROW(std::ignore = recognize(known, {.uid = "v", .server = "here"}, false), OtherClusterError);
  EXPECT_THROW(std::ignore = recognize(known, {.server = "there"}, false), OtherClusterError);
}

TEST(ClusterIdentity, AMoveOrOtherNamespacesVoidThePositions) {
  const ClusterIdentity known{.uid = "u", .epoch = 3};
  EXPECT_EQ(recognize(known, {.uid = "v"}, true).epoch, 4);
  EXPECT_EQ(recognize(known, {.uid = "u"}, true).epoch, 3);
  EXPECT_EQ(recognize(known, {.uid = "u", .namespaces = {"a"}}, false).epoch, 4);
}

}  // namespace
}  // namespace poolbook::kube
