// Decides what is a leak. A real secret always is. Text that only has the shape of one is, unless the team's files
// hold it already: so what the owner typed stays as typed, wherever crewtab copies it.
import { tryGit } from '../../os/git.ts';
import { type Finding, hide, isDistinctive } from '../../os/redact.ts';
import { Refusal } from '../../task/problem.ts';
import { RULES, SETTINGS } from '../files/layout.ts';
import { differenceOf } from '../files/new-lines.ts';
import { teamSecrets } from './team.ts';

/** crewtab's own labels, states, ids and times, which a wordlike password may happen to be part of. */
const STRUCTURE =
  /^- \*\*(?:Status|Priority)\*\*: [\w-]+(?=\r?$)|^ *- \*\*[A-Za-z ]{1,20}\*\*:|\bTASK-\d+|\d{4}-\d\d-\d\dT[\d:.]+Z/gm;
const KEY_DATA = /[A-Za-z0-9+/=]{16,}|(?<=^[ \t>]{0,12})[A-Za-z0-9+/=]+(?=\r?$)/gm;

/** A key goes a line at a time, so that its two labels cannot swallow the tasks or cells between them. */
function inPieces(text: string, found: Finding): Finding[] {
  const whole = text.slice(found.start, found.end);
  if (!whole.includes('\n') && (found.variable !== null || !whole.includes(' | '))) return [found];
  return [...whole.matchAll(found.variable === null ? KEY_DATA : /[^\r\n]+/g)].map(({ 0: piece, index }) => {
    const start = found.start + index;
    return { ...found, start, end: start + piece.length, text: piece };
  });
}

function findIn(root: string, texts: string[]): Finding[][] {
  const find = teamSecrets(root);
  return texts.map((text) => {
    const found = find(text).flatMap((finding) => inPieces(text, finding));
    const fixed = found.length > 0 ? [...text.matchAll(STRUCTURE)] : [];
    return found.filter(
      ({ start, end }) => !fixed.some((own) => own.index <= start && end <= own.index + own[0].length),
    );
  });
}

/** Asks git only if there is something to ask about, which is seldom. */
async function committed(root: string, findings: Finding[]): Promise<(finding: Finding) => boolean> {
  if (findings.length === 0) return () => false;
  const bare = (text: string): string => text.trim().replaceAll('\\', '');
  // A markdown file may hold it with a backslash before any mark.
  const pattern = ({ text }: Finding): string =>
    bare(text).replace(/[!-/:-@[-`{-~]/g, (mark) => String.raw`\\*${mark === '^' ? '\\^' : `[${mark}]`}`);
  const input = [...new Set(findings.map(pattern))].filter(Boolean).join('\n');
  const places = ['queues', 'workspace', 'records', SETTINGS, RULES];
  const { stdout } = await tryGit(root, ['grep', '--no-color', '-Eh', '-f', '-', 'HEAD', '--', ...places], { input });
  const held = bare(stdout);
  return ({ text }) => held.includes(bare(text));
}

/** Each text with `[redacted]` for its leaks, and with as many lines as it had. */
export async function redactNew(root: string, texts: string[]): Promise<string[]> {
  const found = findIn(root, texts);
  const isInDoubt = ({ variable, text }: Finding): boolean => variable === null || !isDistinctive(text);
  const isHeld = await committed(root, found.flat().filter(isInDoubt));
  const isLeak = (finding: Finding): boolean => !isInDoubt(finding) || !isHeld(finding);
  return texts.map((text, at) => hide(text, (found[at] ?? []).filter(isLeak)));
}

/** Says which real secrets a person's text would give away, by their variables. Null if none. */
async function describeSecrets(root: string, text: string): Promise<string | null> {
  const real = findIn(root, [text])
    .flat()
    .filter(({ variable }) => variable !== null);
  const isHeld = await committed(
    root,
    real.filter(({ text }) => !isDistinctive(text)),
  );
  const leaks = real.filter((finding) => isDistinctive(finding.text) || !isHeld(finding));
  const names = [...new Set(leaks.map(({ variable }) => variable))];
  return names.length > 0 ? `holds the value of ${names.join(' and of ')}, which is a secret` : null;
}

export async function refuseSecrets(root: string, typed: string): Promise<void> {
  const secrets = await describeSecrets(root, typed);
  if (secrets === null) return;
  throw new Refusal(`This ${secrets}, so nothing was changed`, [
    "It would stay in git for good. Write the variable's name in place of its value.",
  ]);
}

/** Why a hand edit cannot be committed, or null if it can. */
export async function secretInEdit(root: string, committedText: string, saved: string): Promise<string | null> {
  const { before, after } = differenceOf(committedText, saved);
  const old = new Set(before);
  const secrets = await describeSecrets(root, after.filter((line) => !old.has(line)).join('\n'));
  return secrets && `the edit ${secrets}. Write the variable's name in place of its value`;
}
