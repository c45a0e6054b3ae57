/** What programs need to find their way about the machine. None of it is a secret or a switch of an agent's CLI. */
const BASE = [
  ...['PATH', 'HOME', 'USER', 'LOGNAME', 'SHELL', 'TMPDIR', 'TZ', 'LANG', 'LANGUAGE'],
  ...['LC_ALL', 'LC_COLLATE', 'LC_CTYPE', 'LC_MESSAGES', 'LC_MONETARY', 'LC_NUMERIC', 'LC_TIME'],
  ...['XDG_CACHE_HOME', 'XDG_CONFIG_HOME', 'XDG_DATA_HOME', 'XDG_STATE_HOME'],
  ...['HTTP_PROXY', 'HTTPS_PROXY', 'ALL_PROXY', 'NO_PROXY', 'http_proxy', 'https_proxy', 'all_proxy', 'no_proxy'],
  ...['SSL_CERT_FILE', 'SSL_CERT_DIR', 'NODE_EXTRA_CA_CERTS', 'REQUESTS_CA_BUNDLE', 'CURL_CA_BUNDLE', 'GIT_SSL_CAINFO'],
  // Where toolchains are installed: a version manager's shims on PATH fail without these.
  ...['ASDF_DATA_DIR', 'CARGO_HOME', 'DEVELOPER_DIR', 'GOPATH', 'GOROOT', 'JAVA_HOME', 'MISE_DATA_DIR', 'NVM_DIR'],
  ...['PNPM_HOME', 'PYENV_ROOT', 'RBENV_ROOT', 'RUSTUP_HOME', 'VOLTA_HOME'],
];

/** The base allow-list and the named variables, as far as the owner has them. */
export function allowedEnvironment(
  ownerEnv: Record<string, string | undefined>,
  names: string[],
): Record<string, string> {
  const env: Record<string, string> = {};
  for (const name of [...BASE, ...names]) {
    const value = ownerEnv[name];
    if (typeof value === 'string') env[name] = value;
  }
  return env;
}
