import { hash } from 'node:crypto';
import { invalid } from './refusal.js';

class LaunchTemplate {
  id;
  name;
  defaultVersion = 1;
  /** Each has the fields of EC2's `LaunchTemplateData`, such as `ImageId`. */
  versions = [];

  constructor(name, data) {
    this.name = name;
    this.id = `lt-${hash('sha1', name).slice(0, 17)}`;
    this.addVersion(data);
  }

  addVersion(data = {}) {
    return this.versions.push(data);
  }

  resolve(version = '$Default') {
    const aliases = { $Latest: this.versions.length, $Default: this.defaultVersion };
    const number = aliases[version] ?? Number(version);
    if (!this.versions[number - 1]) throw invalid(`The launch template has no version ${version}.`);
    return number;
  }
}

/** EC2's launch templates, and the custom AMIs that they name. */
export class LaunchTemplates {
  all = [];
  #kubelets = new Map();

  add(name, data = {}) {
    this.all.push(new LaunchTemplate(name, data));
    return this.all.at(-1);
  }

  find({ id, name }) {
    const found = this.all.find((one) => (id ? one.id === id : one.name === name));
    if (!found) throw invalid(`The launch template ${id ?? name} does not exist.`);
    return found;
  }

  /** The id of an AMI whose kubelet has this minor. */
  customImage(minor) {
    const id = `ami-${hash('sha1', `custom ${minor}`).slice(0, 17)}`;
    this.#kubelets.set(id, `${minor}.2`);
    return id;
  }

  kubeletOf(image) {
    return this.#kubelets.get(image);
  }
}
