/** What AWS does not document, or documents in two ways. A client must cope with either value. */
export const SWITCHES = {
  /** The API reference demands that groups match the control plane. The guide allows three minors. */
  demandsLevelGroups: true,
  /** A group shows its target version, release and template from the start of its update. */
  groupShowsTargetEarly: true,
  /** A group shows the target after a failed update too. */
  failureShowsTarget: true,
  /** A failed update leaves the group DEGRADED, instead of ACTIVE. */
  failureDegradesGroup: false,
  /** A control plane shows the target version while its update runs. */
  clusterShowsTargetEarly: false,
  /** A cluster or group turns UPDATING only some time after its update began. */
  statusLags: true,
  /** A new update is missing from ListUpdates for a moment. */
  listsLag: true,
  /** ListUpdates gives the newest id first, instead of last. */
  listsNewestFirst: false,
  /** Lists come two items a page. */
  shortPages: false,
  /** A token that was used before gets its first update back, even a failed one. */
  tokensLastForEver: true,
  /** A group update without a version takes the cluster's, instead of the group's own. */
  omittedVersionIsClusters: true,
  /** Updates of different groups may overlap. */
  groupsOverlap: true,
  /** An insight with the status ERROR makes EKS refuse an update that is not forced. */
  insightsBlock: false,
  /** An add-on shows its target version from the start of its update, and after a failure. */
  addOnShowsTargetEarly: true,
  /** An add-on's update is refused if it skips one of the add-on's own minors. */
  addOnsRefuseJumps: false,
  /** An add-on's update drops the role and the configuration that it does not repeat. */
  addOnsDropOmittedSettings: true,
  /** Fargate's kubelets must match the control plane, as in eksctl#2545. The guide allows three minors. */
  demandsLevelFargate: false,
};
