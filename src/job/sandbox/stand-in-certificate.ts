import { spawnSync } from 'node:child_process';
import { isIP } from 'node:net';
import { Refusal } from '../../task/problem.ts';

/**
 * To add a private registry's token, the proxy answers in that registry's name, so that lock files keep its real
 * address. One job trusts this certificate, and its key is never on disk.
 */
export function standInCertificate(hosts: string[]): { key: string; cert: string } {
  const names = [...new Set(hosts)].map((host) => `${isIP(host) ? 'IP' : 'DNS'}:${host}`).join(',');
  const args = [
    ...['req', '-x509', '-nodes', '-days', '30', '-subj', '/CN=crewtab', '-addext', `subjectAltName=${names}`],
    ...['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-pkeyopt', 'ec_param_enc:named_curve', '-keyout', '-'],
  ];
  const { status, stdout, stderr } = spawnSync('openssl', args, { encoding: 'utf8', timeout: 20_000 });
  if (status !== 0) {
    throw new Refusal(
      `A private registry needs openssl, which ${stderr ? `fails: ${stderr.trim()}` : 'is not on PATH'}`,
    );
  }
  const start = stdout.indexOf('-----BEGIN CERTIFICATE');
  return { key: stdout.slice(0, start), cert: stdout.slice(start) };
}
