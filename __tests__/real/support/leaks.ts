/** Those of `secrets` that are in a log, summary, output, report, comment or artifact. Nothing is masked here. */
export function findLeaks(secrets, jobs, github) {
  const texts = [
    ...jobs.flatMap((job) => [job.log, job.summary, job.report ?? '', JSON.stringify(job.outputs)]),
    ...github.pulls.flatMap(({ comments }) => comments.flatMap((one) => [one.body, ...one.edits])),
    ...github.artifacts.history.map(({ text }) => text),
  ];
  return secrets.filter((secret) => texts.some((text) => text.includes(secret)));
}
