import { ESLint } from 'eslint';
import typescript from 'typescript-eslint';
import { expect, test } from 'vitest';

const eslint = new ESLint({ overrideConfig: typescript.configs.disableTypeChecked });

async function brokenRules(filePath, code) {
  const [{ messages }] = await eslint.lintText(`${code}\n`, { filePath });
  return messages.map(({ ruleId }) => ruleId);
}

test.each([
  ['src/rollout/step/x.ts', '../model/plan.js'],
  ['src/platforms/ibm/x.ts', '../../http/client.js'],
])('%s may import %s', async (file, module) => {
  expect(await brokenRules(file, `import '${module}';`)).toEqual([]);
});

test.each([
  ['src/rollout/step/x.ts', 'node:fs'],
  ['src/rollout/model/x.ts', '@actions/core'],
  ['__tests__/sim/ibm/x.ts', '../../../src/rollout/model/version.js'],
])('%s may not use %s', async (file, module) => {
  expect(await brokenRules(file, `import '${module}';`)).toEqual(['no-restricted-imports']);
});

test.each([
  ['src/rollout/model/x.ts', '../step/state.js'],
  ['src/rollout/step/x.ts', '../../platforms/ibm/index.js'],
  ['src/rollout/step/x.ts', '../chain/job.js'],
  ['src/platforms/ibm/x.ts', '../../terraform/cli.js'],
  ['src/platforms/ibm/x.ts', '../rke/index.js'],
  ['src/platforms/ibm/x.ts', '../../rollout/step/state.js'],
  ['src/terraform/x.ts', '../github/api.js'],
  ['src/report/x.ts', '../rollout/chain/job.js'],
  ['src/http/x.ts', '../rollout/model/ports.js'],
  ['src/github/x.ts', '../host.js'],
  ['src/newcomer/x.ts', '../http/client.js'],
])('%s may not import even a type from %s', async (file, module) => {
  const code = `import type { A } from '${module}';\nexport type B = A;`;
  expect(await brokenRules(file, code)).toContain('imports/layers');
});
