// Loads the bundle with V8's compiled code from an earlier run. That code is kept beside the bundle and nowhere else,
// so only someone who may change crewtab itself can change it.
const { hash } = require('node:crypto');
const { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } = require('node:fs');
const { basename, dirname, join } = require('node:path');
const { Script } = require('node:vm');

/** V8 keeps only the functions that have run, so each of the frequent commands has its own copy. */
const FREQUENT = 'list show status heartbeat add start checkpoint done approve attempt mcp'.split(' ');

/** These pass a team's past, or an agent's output, through memory. Left alone, V8's heap grows by 30 MB or more. */
const SWEEPING = 'supervise history stats report search --all'.split(' ');

/** Not for every command: once a flag is set, Node compiles its own modules afresh. */
function keepHeapSmall() {
  require('node:v8').setFlagsFromString('--semi-space-growth-factor=1 --optimize-for-size');
}

function readKept(path) {
  try {
    return readFileSync(path);
  } catch {
    return undefined;
  }
}

/** V8 takes the bytes on trust, so they are whole and on the disk before they get their name. */
function keep(path, script) {
  const draft = `${path}.${process.pid}`;
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o755 });
    writeFileSync(draft, script.createCachedData(), { flush: true, mode: 0o644 });
    renameSync(draft, path);
  } catch (error) {
    // An install that this user cannot write to compiles at each start.
    if (error.code === 'ENOSPC') rmSync(draft, { force: true });
  }
}

exports.loadCompiled = (entry, args) => {
  const folder = dirname(entry);
  const command = [SWEEPING, FREQUENT].flat().find((word) => args.includes(word)) ?? 'other';
  if (SWEEPING.includes(command)) keepHeapSmall();
  else process.once('crewtab:sweep', keepHeapSmall);
  const kept = join(folder, 'compiled', `${process.version}-${process.arch}`, command);
  const modules = new Map();
  const compiled = [];

  function load(name) {
    if (!name.startsWith('./')) return require(name);
    if (modules.has(name)) return modules.get(name).exports;
    const filename = join(folder, name);
    const source = `(function (exports, require, module, __filename) {${readFileSync(filename, 'utf8')}\n})`;
    const cache = join(kept, hash('sha1', source));
    const script = new Script(source, { filename, cachedData: readKept(cache) });
    if (script.cachedDataRejected !== false) compiled.push([cache, script]);
    const module = { exports: {} };
    modules.set(name, module);
    script.runInThisContext()(module.exports, load, module, filename);
    return module.exports;
  }

  process.on('exit', (code) => {
    if (code === 0) for (const [cache, script] of compiled) keep(cache, script);
  });
  load(`./${basename(entry)}`);
};
