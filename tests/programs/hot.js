// Spends the milliseconds of CPU time that it is given in hotLeaf.
function hotLeaf(rounds) {
  let sum = 0;
  for (let i = 0; i < rounds; i++)
    sum = (sum * 31 + i) | 0;
  return sum;
}

function outerLoop(milliseconds) {
  const start = process.cpuUsage().user;
  let sum = 0;
  while (process.cpuUsage().user - start < 1000 * milliseconds)
    sum ^= hotLeaf(1e6);
  return sum;
}

outerLoop(Number(process.argv[2]));
