// The page is one response, with its built script and style inside, so that nothing else is served without a token.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { packageRoot } from '../setup/starter-team.ts';

export interface Page {
  html: string;
  /** As a content security policy names them. */
  scriptHash: string;
  styleHash: string;
}

const ICON: string = encodeURIComponent(
  '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24"><rect width="24" height="24" rx="6" fill="#4655d4"/>' +
    '<path d="M6.5 7.5h7M9.5 12h8M6.5 16.5h5" stroke="#fff" stroke-width="2.5" stroke-linecap="round"/></svg>',
);

const policyHash = (text: string): string => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;

export function loadPage(bin: string): Page {
  const built = (name: string): string => readFileSync(join(packageRoot(bin), 'dist/page', name), 'utf8');
  const [script, style] = [built('page.js'), built('page.css')];
  const html = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>crewtab</title>
<link rel="icon" href="data:image/svg+xml,${ICON}">
<style>${style}</style>
<body><noscript>The dashboard needs JavaScript. In a terminal, crewtab status shows the same.</noscript>
<script type="module">${script}</script>
`;
  return { html, scriptHash: policyHash(script), styleHash: policyHash(style) };
}
