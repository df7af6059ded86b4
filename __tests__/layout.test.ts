import { ESLint } from 'eslint';
import typescript from 'typescript-eslint';
import { expect, test } from 'vitest';

const eslint = new ESLint({ overrideConfig: typescript.configs.disableTypeChecked });

test.each([
  ['src/rollout/step/x.ts', 'node:fs', false],
  ['src/rollout/x.ts', '@actions/core', false],
  ['src/rollout/step/x.ts', '../../platforms/ibm/index.js', false],
  ['src/rollout/step/x.ts', '../plan/plan.js', true],
  ['src/platforms/ibm/x.ts', '../../terraform/cli.js', false],
  ['src/platforms/ibm/x.ts', '../rke/index.js', false],
  ['src/platforms/ibm/x.ts', '../../http/client.js', true],
  ['src/terraform/x.ts', '../github/api.js', false],
  ['src/http/x.ts', '../rollout/ports.js', false],
  ['src/github/x.ts', '../host.js', false],
  ['__tests__/sim/ibm/x.ts', '../../../src/rollout/version.js', false],
])('%s importing %s is allowed: %s', async (filePath, module, isAllowed) => {
  const [{ messages }] = await eslint.lintText(`import '${module}';\n`, { filePath });
  expect(messages.map(({ ruleId }) => ruleId)).toEqual(isAllowed ? [] : ['no-restricted-imports']);
});
