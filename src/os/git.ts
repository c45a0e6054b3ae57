// os/: the machine's git, processes, locks and files. It knows nothing of teams, and may import the pure layers.
import { execFile } from 'node:child_process';
import { Refusal } from '../task/problem.ts';
import { shortMemory } from './short-memory.ts';

export interface GitOptions {
  input?: string;
  env?: Record<string, string>;
  timeoutMs?: number;
  /** The objects that alone decide the answer. If each is named by its hash, git is not asked the same again soon. */
  about?: string[];
}

export interface GitResult {
  code: number;
  stdout: string;
  stderr: string;
}

/** Set when crewtab runs from a git hook or alias. They would aim every call at the caller's repository. */
const CALLERS_REPOSITORY = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|OBJECT_DIRECTORY|NAMESPACE)$/;

/** The user's settings for reading the log would change what crewtab finds in it. */
const PLAIN_LOG: string[] = [
  '--basic-regexp',
  '--no-show-signature',
  '--no-notes',
  '--no-follow',
  '--no-color',
  '--encoding=UTF-8',
];

function withPlainLog(args: string[]): string[] {
  const at = args.findIndex((word) => !word.startsWith('-'));
  return args[at] === 'log' ? args.toSpliced(at + 1, 0, ...PLAIN_LOG) : args;
}

export function gitEnvironment(): Record<string, string | undefined> {
  const inherited = Object.entries(process.env).filter(([name]) => !CALLERS_REPOSITORY.test(name));
  return { ...Object.fromEntries(inherited), GIT_TERMINAL_PROMPT: '0', GIT_OPTIONAL_LOCKS: '0' };
}

function startGit(cwd: string, args: string[], options: GitOptions): Promise<GitResult> {
  const env = { ...gitEnvironment(), ...options.env };
  return new Promise((resolve, reject) => {
    const settings = { env, maxBuffer: 2 ** 29 - 24, timeout: options.timeoutMs ?? 120_000 };
    const child = execFile('git', ['-C', cwd, ...withPlainLog(args)], settings, (error, stdout, stderr) => {
      if (error === null) resolve({ code: 0, stdout, stderr });
      else if (typeof error.code === 'number') resolve({ code: error.code, stdout, stderr });
      else if (error.code === 'ENOENT') reject(new Refusal('git was not found', ['Install git, or put it on PATH.']));
      else reject(new Refusal(`git ${args[0]} ${error.killed ? 'timed out' : 'was killed'} in ${cwd}`));
    });
    // git may exit without reading its input; its exit code tells the rest.
    child.stdin?.on('error', () => {}).end(options.input);
  });
}

const recall = shortMemory<Promise<GitResult>>(({ code, stderr }) => code <= 1 && stderr === '');

/**
 * For questions whose answer is the exit code. Plumbing does not go through simple-git, which waits 50 ms after
 * each command that prints nothing and cannot feed stdin.
 */
export function tryGit(cwd: string, args: string[], options: GitOptions = {}): Promise<GitResult> {
  const ask = (): Promise<GitResult> => startGit(cwd, args, options);
  return options.about?.every((name) => /^[0-9a-f]{40,64}$/.test(name)) ? recall([cwd, args, options], ask) : ask();
}

/** Runs git and returns what it printed, less the last newline. Any other exit than 0 is a refusal. */
export async function git(cwd: string, args: string[], options: GitOptions = {}): Promise<string> {
  const { code, stdout, stderr } = await tryGit(cwd, args, options);
  if (code !== 0) throw new Refusal(`git ${args[0]} failed in ${cwd}`, (stderr || stdout).trim().split('\n'));
  return stdout.replace(/\n$/, '');
}
