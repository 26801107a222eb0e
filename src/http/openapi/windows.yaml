# What each answer over a window has besides its own members.
components:
  schemas:
    HistoryList: &window
      properties:
        covered:
          type: boolean
          description: False if any of the window was not recorded, or if it is open to a present that is not being recorded.
        unrecordedSeconds: &unrecorded
          type: number
          minimum: 0
          description: >-
            For how long in the window the management cluster, or the Nodes of a cluster that was asked about, were not
            followed. Without `from` it counts from when each was first followed, and without `to` up to the log's clock.
    ActionList: *window
    FindingList: *window
    OperationList: *window
    CoverageList: *window
    EventList: *window
    PoolDiff: *window
    PoolTimeline: *window
    Replay: *window
    FleetList:
      properties:
        covered: &fleetCovered
          type: boolean
          description: False if the moment `at` was not recorded. With `from` or `to`, also if any of the window was not.
        unrecordedSeconds: &fleetUnrecorded {<<: *unrecorded, description: How much of the time from `from` to `to` was not recorded.}
        items:
          items:
            properties:
              covered: *fleetCovered
              coveredAt: {type: boolean, description: False if the moment `at` was not recorded. The counts are then the last known.}
              unrecordedSeconds: *fleetUnrecorded
    Life:
      properties:
        at: {$ref: "#/components/schemas/Time", description: The log's clock.}
        covered: {type: boolean, description: False if it is not gone and is not being recorded. This is then its last known state.}
        unrecordedSeconds: {<<: *unrecorded, description: "How much of the time from its first step until it was gone, or until `at`, was not recorded."}
