// The files and variables that set a job's package managers to its HOME, its proxy and the owner's registries.
import { join } from 'node:path';
import type { Registries } from './registries.ts';

export interface ToolSettings {
  /** By path from HOME. */
  files: Record<string, string>;
  variables: Record<string, string>;
}

/** Maven reads neither HOME nor HTTPS_PROXY. */
function mavenSettings(registry: string, { hostname, port }: URL): string {
  const proxies = ['http', 'https'].map(
    (protocol) =>
      `<proxy><id>${protocol}</id><protocol>${protocol}</protocol><host>${hostname}</host><port>${port}</port><nonProxyHosts>localhost|127.0.0.1</nonProxyHosts></proxy>`,
  );
  const mirror = `<mirror><id>crewtab</id><mirrorOf>central</mirrorOf><url>${registry.replaceAll('&', '&amp;')}</url></mirror>`;
  return `<settings><proxies>${proxies.join('')}</proxies><mirrors>${mirror}</mirrors></settings>\n`;
}

const cargoSettings = (mirror: string): string =>
  `[source.crates-io]\nreplace-with = "crewtab"\n[source.crewtab]\nregistry = "sparse+${mirror}"\n`;

export function toolSettings({ npmrc, cargoMirror, maven }: Registries, home: string, proxy: URL): ToolSettings {
  // pnpm would otherwise put its store in the checkout, as it cannot link to there from another mount.
  const store = join(home, 'pnpm-store');
  return {
    files: {
      '.config/pnpm/rc': `store-dir=${store}\n`,
      '.npmrc': `${npmrc.join('\n')}\n`,
      ...(cargoMirror && { '.cargo/config.toml': cargoSettings(cargoMirror) }),
      ...(maven && { '.m2/settings.xml': mavenSettings(maven, proxy) }),
    },
    variables: { pnpm_config_store_dir: store, ...(maven && { JAVA_TOOL_OPTIONS: `-Duser.home="${home}"` }) },
  };
}
