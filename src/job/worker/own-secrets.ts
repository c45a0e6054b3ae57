// The hub does not know a worker's secrets, so it is the worker that keeps them out of all that it sends.
import { join } from 'node:path';
import { parseEnv } from 'node:util';
import type { Project } from '../../forge/project.ts';
import { readText } from '../../os/files.ts';
import { leakableSecrets, redactor, secretFinder, type Variables } from '../../os/redact.ts';
import { outputFiles } from '../output-folder.ts';
import { copiesFolder } from './folders.ts';

/** Words of crewtab's own, and a patch, which is no text. */
const UNTOUCHED: string[] = ['type', 'kind', 'patch'];

export interface OwnSecrets {
  /** Those that only a leak would put into the work. */
  values: string[];
  hideIn<Value>(value: Value): Value;
}

export function variablesIn(path: string): Variables {
  const entries = Object.entries(parseEnv((readText(path) ?? '').trimStart()));
  return Object.fromEntries(entries.filter(([, value]) => value));
}

export function ownSecrets(dir: string, projects: Project[]): OwnSecrets {
  const copied = projects.flatMap(({ name }) =>
    outputFiles(copiesFolder(dir, name)).map((path) => join(copiesFolder(dir, name), path)),
  );
  const files = [join(dir, '.env'), ...copied.filter((path) => /\.(env(\.[^/]+)?|vars)$/.test(path))].map(variablesIn);
  const values = leakableSecrets(process.env, files);
  const redact = redactor(secretFinder(process.env, files));
  const inFile = (base64: string): string => {
    const text = Buffer.from(base64, 'base64').toString();
    return values.some((value) => text.includes(value)) ? Buffer.from(redact(text)).toString('base64') : base64;
  };
  const hide = (key: string, value: unknown): unknown =>
    typeof value !== 'string' || UNTOUCHED.includes(key) ? value : key === 'base64' ? inFile(value) : redact(value);
  return { values, hideIn: (value) => JSON.parse(JSON.stringify(value, hide)) };
}
