/** Those of `secrets` that are in a log, summary, output or artifact. Nothing is masked here. */
export function findLeaks(secrets, jobs, github) {
  const texts = [
    ...jobs.flatMap((job) => [job.log, job.summary, JSON.stringify(job.outputs)]),
    ...github.artifacts.history.map(({ text }) => text),
  ];
  return secrets.filter((secret) => texts.some((text) => text.includes(secret)));
}
