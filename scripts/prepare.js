// Builds on install. During `npm install -g URL`, npm passes "global" on and leaves the build tools out, so they are fetched here.
import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';

if (!existsSync('node_modules/rolldown')) {
  execSync('npm ci --include=dev --ignore-scripts --global=false --location=project --prefix=. --no-audit --no-fund', {
    stdio: ['ignore', 2, 2],
  });
}
await import('./build.js');
