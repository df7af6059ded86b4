import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';

/** For each folder of src/, the other folders that it may import. */
const layers = {
  rollout: [],
  http: [],
  process: [],
  inputs: ['rollout'],
  report: ['rollout'],
  terraform: ['rollout', 'process'],
  kubernetes: ['rollout', 'process'],
  hooks: ['rollout', 'process'],
  github: ['rollout', 'report', 'http'],
  platforms: ['rollout', 'http'],
};

const forbid = (files, patterns) => ({
  files,
  rules: { 'no-restricted-imports': ['error', { patterns }] },
});

const layerRule = ([folder, allowed]) => {
  const others = Object.keys(layers).filter((name) => name !== folder && !allowed.includes(name));
  const patterns = [
    {
      regex: `^(\\.\\./)+((${others.join('|')})/|(action|clean-up|host|main|post|reporter)\\.js$)`,
      message: `src/${folder}/ may import only: ${allowed.join(', ') || 'its own files'}.`,
    },
  ];
  if (folder === 'rollout') {
    patterns.push({
      regex: '^(node:|@actions/|undici)',
      message: 'src/rollout/ stays free of effects.',
    });
  }
  if (folder === 'platforms') {
    patterns.push({
      regex: '^\\.\\./(?!\\.|common/)',
      message: 'A platform imports no other platform.',
    });
  }
  return forbid([`src/${folder}/**`], patterns);
};

export default defineConfig(
  { ignores: ['dist', 'coverage', '.tools'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  { files: ['__tests__/**/*.ts'], extends: [typescript.configs.recommended] },
  {
    files: ['src/**/*.ts'],
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/no-confusing-void-expression': [
        'error',
        { ignoreArrowShorthand: true, ignoreVoidReturningFunctions: true },
      ],
      '@typescript-eslint/switch-exhaustiveness-check': [
        'error',
        { considerDefaultExhaustiveForUnions: true },
      ],
    },
  },
  Object.entries(layers).map(layerRule),
  forbid(
    ['__tests__/sim/**'],
    [{ regex: '(^|/)src/', message: 'The simulator knows nothing of the product.' }],
  ),
);
