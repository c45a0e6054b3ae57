// Holds the figures to the targets, and writes them as markdown.
import { execFileSync } from 'node:child_process';
import { arch, cpus, totalmem, type } from 'node:os';
import { REFERENCE } from './peers.js';

const time = (ms) => (ms < 1000 ? `${ms.toFixed(0)} ms` : `${(ms / 1000).toFixed(2)} s`);
const times = (ratio) => `${ratio.toFixed(1)} ×`;

const atMostNode = (limit) => [`${limit} × node`, ({ ms, node }) => ms <= limit * node];
const beatsPeer = (by) => [
  `${by} × the peer's speed`,
  ({ ms, peers }) => peers?.[REFERENCE] && peers[REFERENCE] >= by * ms,
];
const grows = (limit) => [`${limit} × the time at 2,500`, ({ ms }, small) => small && ms <= limit * small.ms];
const within = (limit) => [time(limit), ({ ms }) => ms <= limit];
const fits = (limit) => [`${limit} MB`, ({ mb }) => mb <= limit];

/** By size and kind of row. A target is left out where the figure to compare with was not measured. */
const TARGETS = {
  small: {
    read: [atMostNode(4), beatsPeer(25), fits(80)],
    write: [atMostNode(9), beatsPeer(12), fits(80)],
    cold: [atMostNode(50), fits(80)],
    report: [fits(80)],
    waiting: [fits(80)],
    handover: [within(500), fits(80)],
  },
  large: {
    read: [grows(2), fits(120)],
    write: [grows(1.3), fits(120)],
    cold: [grows(10), fits(120)],
    report: [fits(120)],
    waiting: [fits(120)],
    handover: [grows(1.3), within(1000), fits(120)],
  },
};

function tableOf(name, rows, results, versions) {
  const head = [
    '',
    'time',
    '× `node -e 0`',
    'peak memory',
    ...versions.map((version) => `Backlog.md ${version}`),
    'met',
    'missed',
  ];
  const body = Object.entries(results[name]).map(([key, figure]) => {
    const { ms, mb, node, peers } = figure;
    const targets = TARGETS[name]?.[rows[key].kind] ?? [];
    const verdicts = (wanted) =>
      targets
        .filter(([, holds]) => holds(figure, results.small?.[key]) === wanted)
        .map(([target]) => target)
        .join(', ');
    return [
      rows[key].label,
      ms ? time(ms) : '',
      node ? times(ms / node) : '',
      mb ? `${mb.toFixed(0)} MB` : '',
      ...versions.map((version) => (peers?.[version] ? `${time(peers[version])} (${times(peers[version] / ms)})` : '')),
      verdicts(true),
      verdicts(false),
    ];
  });
  const used = head.map((_, column) => body.some((cells) => cells[column] !== ''));
  const line = (cells) => `| ${cells.filter((_, column) => used[column]).join(' | ')} |`;
  return [head, head.map(() => '---'), ...body].map(line).join('\n');
}

export function report({ sizes, rows, results, versions, nodeMs }) {
  const git = execFileSync('git', ['--version'], { encoding: 'utf8' }).trim().replace(' version', '');
  const machine = `${type()} ${arch()}, ${cpus().length} cores, ${(totalmem() / 2 ** 30).toFixed(0)} GB`;
  const alone = versions.length === 1 ? ` No Backlog.md newer than ${REFERENCE} installs and runs here.` : '';
  const tables = Object.keys(results).map(
    (name) => `### ${sizes[name].title}\n\n${tableOf(name, rows, results, versions)}`,
  );
  return [
    `${machine}, Node ${process.versions.node}, ${git}. \`node -e 0\` takes ${time(nodeMs)}.${alone}`,
    ...tables,
  ].join('\n\n');
}
