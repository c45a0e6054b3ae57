import { findProgram } from '../../../os/find-program.ts';
import { fail, pass } from '../../../os/probe.ts';
import { allowedEnvironment } from '../../environment.ts';
import type { Installation, RunnerCheck } from '../runner.ts';
import { locateProgram } from './launch.ts';

export function checkCommand([program = '']: string[], owner: Installation): RunnerCheck[] {
  const path = findProgram(locateProgram(owner.root, program), allowedEnvironment(owner.ownerEnv, []));
  const mend = "Give a program on PATH or a path from the team's root, and make it executable with chmod +x.";
  return [path === null ? fail(`${program} is not a program that can run`, mend) : pass(`${program} is ${path}`)];
}
