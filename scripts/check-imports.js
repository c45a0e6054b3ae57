// Holds src/ to its architecture: imports point down the layers, and no two parts of any folder import each other.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** From the top. A folder may import those in its own row and below. */
const LAYERS = [
  ['cli', 'mcp', 'dashboard', 'library'],
  ['setup'],
  ['engine'],
  ['commands'],
  ['rules'],
  ['store'],
  ['job'],
  ['slack', 'forge'],
  ['os'],
  ['format'],
  ['schedule', 'team'],
  ['task'],
];
const PURE = ['format', 'schedule', 'team', 'task'];
const IMPORT = /(?:\bfrom |\bimport\(\s*|^import )'([^']+)'/gm;

const layerOf = (path) => LAYERS.findIndex((row) => row.includes(path.split('/')[0]));

function faultOf(file, wanted) {
  const top = file.split('/')[0];
  if (layerOf(file) < 0) return 'is in no layer';
  if (/^(remark|unified)/.test(wanted) && top !== 'format') return `imports ${wanted}, but only format/ reads markdown`;
  if (PURE.includes(top) && /^node:(?!crypto$|path$)/.test(wanted)) return `is pure, but imports ${wanted}`;
  if (!wanted.startsWith('.')) return null;
  const target = join(dirname(file), wanted);
  if (top === 'rules' && /^(job|slack|forge|os)\//.test(target)) return `is a rule, but imports ${target}`;
  return !target.startsWith('..') && layerOf(target) < layerOf(file) ? `imports ${target}, from a layer above` : null;
}

/** The two entries of the deepest folder that holds both files. */
function siblings(file, target) {
  const [from, to] = [file.split('/'), target.split('/')];
  const depth = from.findIndex((name, at) => name !== to[at]) + 1;
  return [from.slice(0, depth).join('/'), to.slice(0, depth).join('/')];
}

/** `edges` gives each part the parts that it imports, with one import to show for each. */
function circlesIn(edges) {
  const circles = [];
  const seen = new Set();
  const visit = (part, path) => {
    if (path.includes(part)) {
      const round = [...path.slice(path.indexOf(part)), part];
      const steps = round.slice(1).map((next, at) => `\n  ${edges.get(round[at]).get(next)}`);
      circles.push(`A circle: ${round.join(' → ')}${steps.join('')}`);
    }
    if (seen.has(part)) return;
    seen.add(part);
    for (const next of edges.get(part)?.keys() ?? []) visit(next, [...path, part]);
  };
  for (const part of edges.keys()) visit(part, []);
  return circles;
}

const source = process.argv[2] ?? 'src';
const faults = [];
const edges = new Map();
for (const file of readdirSync(source, { recursive: true }).filter((name) => /\.tsx?$/.test(name))) {
  for (const [, wanted] of readFileSync(join(source, file), 'utf8').matchAll(IMPORT)) {
    const fault = faultOf(file, wanted);
    if (fault !== null) faults.push(`${file} ${fault}`);
    if (fault !== null || !wanted.startsWith('.')) continue;
    const target = join(dirname(file), wanted);
    const [from, to] = siblings(file, target);
    edges.set(from, (edges.get(from) ?? new Map()).set(to, `${file} imports ${target}`));
  }
}
faults.push(...circlesIn(edges));
if (faults.length > 0) {
  console.error(`${faults.join('\n')}\nSee docs/architecture.md.`);
  process.exitCode = 1;
}
