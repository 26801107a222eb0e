#pragma once

// Every type of finding. Each rule is defined in the file of its name.

#include <array>
#include <vector>

#include "model/audit_entry.h"
#include "model/cloud_event.h"
#include "projections/findings/rule.h"

namespace poolbook {

extern const FindingRule<PoolSituation> replica_fight, scaling_owner_ignored, provider_id_mismatch, status_misreported,
    membership_lag, scale_stuck, delete_stuck, never_joined, refresh_loop, rollout_stalled, capacity_lost, wrong_victim,
    undrained_termination, unwatched_node_not_remediated, live_node_deleted;
extern const FindingRule<CheckSituation> unhealthy_not_remediated, remediation_storm, remediation_blocked;
extern const FindingRule<ClusterSituation> taint_stuck, orphan_node, out_of_band_change, controller_stalled,
    quorum_lost, single_zone_control_plane;
extern const FindingRule<SourceSituation> coverage_gap;

inline constexpr std::array pool_finding_rules{&replica_fight,         &scaling_owner_ignored,
                                               &provider_id_mismatch,  &status_misreported,
                                               &membership_lag,        &scale_stuck,
                                               &delete_stuck,          &never_joined,
                                               &refresh_loop,          &rollout_stalled,
                                               &capacity_lost,         &wrong_victim,
                                               &undrained_termination, &unwatched_node_not_remediated,
                                               &live_node_deleted};
inline constexpr std::array check_finding_rules{&unhealthy_not_remediated, &remediation_storm, &remediation_blocked};
inline constexpr std::array cluster_finding_rules{&taint_stuck,        &orphan_node, &out_of_band_change,
                                                  &controller_stalled, &quorum_lost, &single_zone_control_plane};
inline constexpr std::array source_finding_rules{&coverage_gap};

// By name, each once.
[[nodiscard]] std::vector<const FindingType*> finding_types();

// Some rules count what leaves no trace in the state. These tell them of it; each is in its rule's file.
void note_deleted_machine(const HealthCheck& check, const Machine& machine, Turn& turn);
void note_refresh(const Pool& pool, const CloudEvent& event, Turn& turn);
void note_resize(const Pool& pool, const CloudEvent& event, Turn& turn);
void note_write_of_replicas(const Pool& pool, const AuditEntry& entry, Turn& turn);
void note_cloud_error(const Pool& pool, const CloudEvent& event, Turn& turn);
// `object` is `resource/name`.
void note_guarded_change(const std::string& pool, const std::string& object, std::string_view what, Turn& turn);
void note_guarded_write(const std::string& pool, const AuditEntry& entry, Turn& turn);
void note_guarded_resize(const Pool& pool, const CloudEvent& event, Turn& turn);

}  // namespace poolbook
