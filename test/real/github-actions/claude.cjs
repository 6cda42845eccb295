#!/usr/bin/env node
// A scripted agent that passes for Claude Code. It leaves what it was given in the folder that SCRIPT_FOLDER names.
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const { join } = require('node:path');

const { LOOPX_TURN_KIND: kind, LOOPX_TODO_ID: todo, LOOPX_RESULT_FILE, SCRIPT_FOLDER, ANTHROPIC_API_KEY } = process.env;
const seen = () => fs.readdirSync(SCRIPT_FOLDER).filter((name) => name.endsWith('.json'));
const leave = (result) => fs.writeFileSync(LOOPX_RESULT_FILE, JSON.stringify(result));

const PLAN = {
  todos: [
    { id: 'format', title: 'Add the format' },
    { id: 'errors', title: 'Name the error field' },
    { id: 'docs', title: 'Describe both', depends_on: ['format', 'errors'] },
  ],
};

async function waitFor(isMet) {
  for (let tries = 0; tries < 1200 && !isMet(); tries++) await new Promise((done) => setTimeout(done, 200));
}

async function work(packet) {
  if (kind === 'replan') return leave(PLAN);
  if (kind === 'audit') return leave({ findings: [{ item: '1', met: true, saw: 'The files are there.' }] });
  // Neither of the first two ends before the other has begun, so the story needs two jobs at once.
  if (todo === 'format' || todo === 'errors')
    await waitFor(() => ['format', 'errors'].every((id) => seen().some((name) => name.includes(id))));
  if (todo === 'errors' && !packet.includes('because it is short'))
    return leave({ question: 'What should the error field be called?', options: ['code', 'error_code'] });
  fs.writeFileSync(`${todo}.txt`, `${todo}\n`);
  leave({ outcome: 'done' });
}

async function main() {
  if (process.argv.includes('--version')) return console.log('2.1.358 (Claude Code)');
  if (process.argv.includes('auth')) return;
  const packet = fs.readFileSync(0, 'utf8');
  const git = (...args) =>
    spawnSync('git', args, { encoding: 'utf8', env: { ...process.env, GIT_TERMINAL_PROMPT: '0' } });
  // No variable that points into the checkout reaches an agent.
  const checkout = fs.readFileSync(join(SCRIPT_FOLDER, 'checkout'), 'utf8').trim();
  const given = {
    ...{ kind, todo, packet, env: process.env, job: process.env.LOOPX_JOB },
    gitConfig: git('config', '--list').stdout + git('-C', checkout, 'config', '--list').stdout,
    seesCheckout: fs.existsSync(join(checkout, '.git')),
    reachesRemote: git('-C', checkout, 'ls-remote', 'origin').status === 0,
  };
  fs.writeFileSync(join(SCRIPT_FOLDER, `${Date.now()}-${todo || kind}.json`), JSON.stringify(given));
  if (fs.existsSync(join(SCRIPT_FOLDER, 'hang'))) {
    fs.writeFileSync('half.txt', 'Half done\n');
    fs.writeFileSync(join(SCRIPT_FOLDER, 'hanging'), '');
    await waitFor(() => false);
  }
  const end = { type: 'result', session_id: 'one', subtype: 'success', total_cost_usd: 0.1 };
  if (!ANTHROPIC_API_KEY) {
    process.exitCode = 1;
    return console.log(JSON.stringify({ ...end, total_cost_usd: 0, is_error: true, result: 'Not logged in' }));
  }
  await work(packet);
  console.log(JSON.stringify({ ...end, result: `Did ${todo || kind}.` }));
}

main();
