import { expect, test } from 'vitest';
import { CliArgs } from '../../src/terraform/cli-args.js';

const forPlan = (flags, env = {}) => new CliArgs(env, { command: 'plan', flags });

test("Terragrunt's flags come after the job's, and keep their quotes and spaces", () => {
  const args = forPlan([`-var=a=it's "b"`], { TF_CLI_ARGS: '-var a=job' });
  expect(args.environmentFor('plan', true, [])).toEqual({
    TF_CLI_ARGS_plan: `-var=a=job '-var=a=it'\\''s "b"'`,
  });
  expect(args.valuesOf('var')).toEqual(['a=job', `a=it's "b"`]);
});

test('of the flags for a plan, the rescue of its state gets only the variables', () => {
  const args = forPlan(['-parallelism=2', '-target=a.b', '-var-file=x']);
  expect(args.environmentFor('state push', true, [])).toEqual({
    TF_CLI_ARGS_state_push: "'-var-file=x'",
  });
});

test.each(['-destroy', '-refresh-only'])('%s in extra_arguments is refused', (flag) => {
  expect(() => forPlan([flag])).toThrow(`extra_arguments holds ${flag}`);
});
