/** What the first process in a sandbox does before it starts the job's. */
export interface Entry {
  bridges: [port: number, socket: string][];
  home: string;
  /** Files for that folder. They are written from inside, where a link that the job has left leads nowhere. */
  files: Record<string, string>;
  /** Links for that folder, each with its target. */
  links: Record<string, string>;
}

/** A CommonJS program, whose arguments are the job's command. It ends as that does, and passes on an interrupt. */
export function entryScript(entry: Entry): string {
  return `const { bridges, home, files, links } = ${JSON.stringify(entry)};
const [fs, net, os, path] = ['node:fs', 'node:net', 'node:os', 'node:path'].map(require);
const [program, ...args] = process.argv.slice(2);
const exit = (code, words) => (words && fs.writeSync(2, words + '\\n'), process.exit(code));

function listen(host, [port, socket]) {
  const server = net.createServer({ allowHalfOpen: true, noDelay: true }, (near) => {
    const far = net.connect({ path: socket, allowHalfOpen: true });
    near.on('error', () => far.destroy()).pipe(far);
    far.on('error', () => near.destroy()).pipe(near);
  });
  return new Promise((resolve, reject) => server.on('error', reject).listen(port, host, resolve));
}

async function main() {
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(home, name)), { recursive: true });
    fs.writeFileSync(path.join(home, name), text);
  }
  for (const [name, target] of Object.entries(links)) {
    fs.mkdirSync(path.dirname(path.join(home, name)), { recursive: true });
    if (!fs.lstatSync(path.join(home, name), { throwIfNoEntry: false })) fs.symlinkSync(target, path.join(home, name));
  }
  await Promise.all(bridges.map((bridge) => listen('127.0.0.1', bridge)));
  await Promise.allSettled(bridges.map((bridge) => listen('::1', bridge)));
  const child = require('node:child_process').spawn(program, args, { stdio: 'inherit' });
  process.on('SIGINT', () => child.kill('SIGINT'));
  child.on('error', () => exit(127, program + ' was not found in the sandbox, or cannot run'));
  child.on('exit', (code, signal) =>
    signal ? exit(128 + os.constants.signals[signal], program + ' was killed by ' + signal) : exit(code),
  );
}

main().catch((error) => exit(126, 'The sandbox could not start: ' + error.message));
`;
}
