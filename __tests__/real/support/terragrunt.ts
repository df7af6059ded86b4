import { execFileSync } from 'node:child_process';
import { join } from 'node:path';

/** Commits the files to a repository beside the unit, and returns a remote `source` for them. */
export function publishModule(root, files) {
  for (const [name, content] of Object.entries(files))
    root.write(`../modules/app/${name}`, content);
  const repository = join(root.path, '../modules');
  const env = { PATH: process.env.PATH };
  const identity = ['-c', 'user.name=Tester', '-c', 'user.email=tester@example.invalid'];
  for (const args of ['init -q -b main', 'add .', 'commit -q -m Module'])
    execFileSync('git', [...identity, ...args.split(' ')], { cwd: repository, env });
  return `git::file://${repository}//app?ref=main`;
}

/** A unit named `network` beside the root's. Its state has these outputs, as if it were applied. */
export function addNetwork(root, outputs, sensitive = []) {
  const entries = Object.entries(outputs).map(([name, value]) => [
    name,
    { value, type: 'string', sensitive: sensitive.includes(name) },
  ]);
  root.write('../network.tfstate', {
    version: 4,
    serial: 1,
    lineage: 'network',
    outputs: Object.fromEntries(entries),
  });
  root.write('../network/main.tf', 'terraform {\n backend "local" {}\n}');
  root.write(
    '../network/terragrunt.hcl',
    `remote_state {
      backend = "local"
      config  = { path = "\${get_terragrunt_dir()}/../network.tfstate" }
    }`,
  );
}

/** A hook of that kind, which runs a shell script. */
export const hook = (kind, commands, script, more = '') => `
  ${kind}_hook "${commands.join('-')}" {
    commands = ${JSON.stringify(commands)}
    execute  = ["sh", "-c", ${JSON.stringify(script)}]
    ${more}
  }`;
