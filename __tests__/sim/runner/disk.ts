import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';

/** A job's own directories. Synchronous, since virtual time would run on during real I/O. */
export function createDisk({ event, files, workspace, parent = tmpdir() }) {
  const root = mkdtempSync(join(parent, 'sim-job-'));
  const directory = (name) => mkdirSync(join(root, name), { recursive: true });
  const disk = {
    root,
    home: directory('home'),
    temp: directory('temp'),
    workspace: workspace ?? checkOut(files, directory('workspace')),
    eventPath: join(root, 'event.json'),
    /** The action's report is meant to stay, for later steps. */
    leftovers: () =>
      filesUnder(disk.temp).filter((name) => !/^rollout-report-.*\.json$/.test(name)),
    remove: () => rmSync(root, { recursive: true, force: true }),
  };
  writeFileSync(disk.eventPath, JSON.stringify(event));
  return disk;
}

function checkOut(files, directory) {
  for (const [path, text] of Object.entries(files)) {
    if (text === undefined) continue;
    mkdirSync(dirname(join(directory, path)), { recursive: true });
    writeFileSync(join(directory, path), text);
  }
  return directory;
}

const filesUnder = (directory) =>
  readdirSync(directory, { recursive: true, withFileTypes: true })
    .filter((entry) => !entry.isDirectory())
    .map((entry) => relative(directory, join(entry.parentPath, entry.name)));
