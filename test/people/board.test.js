import { once } from 'node:events';
import { readFileSync, renameSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { serveBoard } from '../../src/board/board.ts';
import { link } from '../../src/board/html.ts';
import { project } from '../support/world.js';
import { MARKUP, story } from './story.js';

async function served(repo) {
  const server = await serveBoard(await repo.session());
  onTestFinished(server.close);
  const ask = async ({ path = '', ...options } = {}) => {
    const [response] = await once(request(server.url + path, options).end(), 'response');
    return { status: response.statusCode, etag: response.headers.etag, body: await text(response) };
  };
  return { ...server, ask };
}

async function pageOf(repo) {
  await repo.ok('board --out site/index.html');
  return readFileSync(join(repo.dir, 'site/index.html'), 'utf8');
}

test('the page leads with what waits for a person, and needs no other file', async () => {
  const { repo } = await story();
  const page = await pageOf(repo);
  const words = page.replace(/<(style|script)>[\s\S]*?<\/\1>|<[^>]*>/g, ' ').replace(/\s+/g, ' ');
  expect(words).toMatch(
    /Waiting for a person: 1 8h What should the error field be called\? .*undelivered.*Todo graph.*builder idle.*b fresh check test passed.*2 of 24.*An agent at work: 3h Paused: 4h/,
  );
  expect(page.match(/\b(?:src|href)="[^#][^"]*"/g)).toEqual(['href="data:,"']);
  expect(await pageOf(repo.write({ 'format.js': '2' }))).toContain('<span class="tag stale">');
});

test('markup stays text, and only a web address becomes a link', async () => {
  const { repo } = await project({
    plan: {
      goal: { id: 'x', objective: MARKUP },
      todos: [{ id: 'a', title: MARKUP, body: MARKUP, labels: [MARKUP] }],
      gates: [{ question: MARKUP, options: [MARKUP], authority: [MARKUP], blocks: ['a'] }],
    },
  });
  await repo.ok('evidence add --todo a', [MARKUP]);
  expect(await pageOf(repo)).not.toContain('<img');
  expect(link('x', 'javascript:alert(1)').text).toBe('x');
});

test('a broken Goal is shown beside the sound ones', async () => {
  const { repo, world } = await project({ remote: true });
  world.byHand({ 'goals/broken/goal.yaml': 'id: [' });
  expect(await pageOf(repo)).toMatch(/goals\/broken\/goal\.yaml:1[\s\S]*Implement formatter/);
});

test('the server only reads, and answers only to its own name', async () => {
  const { repo } = await project();
  const { ask, url } = await served(repo);
  const { port } = new URL(url);
  const first = await ask();
  const status = async (options) => (await ask(options)).status;
  expect(first.body).toContain('Implement formatter');
  expect(await status({ headers: { host: `localhost:${port}`, 'if-none-match': first.etag } })).toBe(304);
  for (const host of ['example.com', `localhost.example.com:${port}`, `127.0.0.1.example.com:${port}`])
    expect(await status({ headers: { host } })).toBe(403);
  expect([await status({ method: 'POST' }), await status({ path: '.git/config' })]).toEqual([405, 404]);
  for (const taken of [port, 70_000])
    expect((await repo.run(`board --port ${taken}`)).error.code).toBe('port_unavailable');
});

test('without its remote the board shows what was last fetched, and says so', async () => {
  const { repo, world } = await project({ remote: true });
  renameSync(world.remote.dir, join(world.root, 'moved'));
  expect((await (await served(repo)).ask()).body).toMatch(/as last fetched[\s\S]*Implement formatter/);
});
