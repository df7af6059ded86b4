export const RKE_PROVIDER = {
  name: 'rke',
  /** The provider prints its progress only if it fails, but can write it to a file as it goes. */
  logFileVariable: 'RKE_LOG_FILE',
  /** It keeps the cluster's private keys in such folders, and leaves them if it dies. */
  tempFolderPrefix: 'terraform-provider-rke-tmp-',
};
