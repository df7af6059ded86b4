import { mapKeys, mapValues } from 'es-toolkit';
import { set } from 'es-toolkit/compat';

// The calls to EC2 with which the Terraform provider reads a launch template and gives it a version.

const lowerFirst = (name) => name[0].toLowerCase() + name.slice(1);

/** An answer has the names of the request in lower camel case. Lists differ, and are not simulated. */
const asAnswer = (value) =>
  typeof value === 'object'
    ? mapKeys(mapValues(value, asAnswer), (_, name) => lowerFirst(name))
    : value;

function versionView({ id, name, defaultVersion, versions }, number) {
  const { VersionDescription, ...data } = versions[number - 1];
  return {
    launchTemplateId: id,
    launchTemplateName: name,
    versionNumber: number,
    versionDescription: VersionDescription,
    defaultVersion: number === defaultVersion,
    launchTemplateData: asAnswer(data),
  };
}

export const templateView = ({ id, name, defaultVersion, versions }) => ({
  launchTemplateId: id,
  launchTemplateName: name,
  defaultVersionNumber: defaultVersion,
  latestVersionNumber: versions.length,
});

const templateOf = ({ form, templates }) => templates.find({ id: form.get('LaunchTemplateId') });

export const TEMPLATE_VERSIONS = {
  DescribeLaunchTemplateVersions(call) {
    const template = templateOf(call);
    const number = template.resolve(call.form.get('LaunchTemplateVersion.1'));
    return { launchTemplateVersionSet: [versionView(template, number)] };
  },
  CreateLaunchTemplateVersion(call) {
    const request = {};
    for (const [path, value] of call.form) set(request, path, value);
    const { LaunchTemplateData, VersionDescription } = request;
    const template = templateOf(call);
    const number = template.addVersion({ ...LaunchTemplateData, VersionDescription });
    return { launchTemplateVersion: versionView(template, number) };
  },
  ModifyLaunchTemplate(call) {
    const template = templateOf(call);
    template.defaultVersion = template.resolve(call.form.get('SetDefaultVersion'));
    return { launchTemplate: templateView(template) };
  },
};
