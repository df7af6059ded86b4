import { unchecked, type Finding } from '../../rollout/model/findings.js';
import type { IbmCluster } from './replies.js';

// ibm-cloud-docs/openshift, ca-rotate.md, lists the statuses and which of them block an update. It
// words the one that awaits a reload in two ways.
const COMPLETE = /^CA certificate rotation complete/i;
const BLOCKING = /^CA certificate (creation in progress|created|rotation in progress)/i;

export function checkCaRotation({ id, name, caCertRotationStatus }: IbmCluster): Finding[] {
  const showStatus = `"ibmcloud ks cluster ca status --cluster ${id}"`;
  if (!caCertRotationStatus) {
    const subject = `whether the CA of ${name} is being rotated`;
    const finding = unchecked('ca-rotation', subject, "IBM's reply has no status for it.");
    return [{ ...finding, remedy: `Check it with ${showStatus}.` }];
  }
  const status = caCertRotationStatus.status.trim().replace(/\.$/, '');
  if (!status || COMPLETE.test(status)) return [];
  const about = { id: `ca-rotation/${name}`, object: `cluster ${name}` };
  return [
    BLOCKING.test(status)
      ? {
          ...about,
          severity: 'blocker',
          problem: `The CA of ${name} is being rotated, and IBM blocks master upgrades until that is complete. IBM says: ${status}.`,
          remedy: `Finish the rotation as https://cloud.ibm.com/docs/containers?topic=containers-cert-rotate describes, until ${showStatus} says that it is complete.`,
        }
      : {
          ...about,
          severity: 'risk',
          problem: `The CA rotation of ${name} has the status "${status}", which the action does not know. IBM blocks master upgrades while a rotation is unfinished.`,
          remedy: `Check with ${showStatus} that the rotation is complete.`,
        },
  ];
}
