// One of the processes of players.ts.
const loaded = import(`./${process.argv[2]}.js`);

process.on('message', async ([setting, seed]) => {
  const { play } = await loaded;
  process.send(await play(setting, seed));
});
