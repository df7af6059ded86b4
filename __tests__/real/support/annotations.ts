export const annotationsOf = (job, wanted) =>
  job.annotations.filter(({ level }) => level === wanted);

export const warningsOf = (job) => annotationsOf(job, 'warning').map(({ message }) => message);
