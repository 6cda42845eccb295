/**
 * How an open page and its board know each other. While the board is down, another user of the machine can take its
 * port. So the page never sends the secret of its address. Each side shows a pass instead, which is made from the
 * secret, and holds only for one start of the board.
 */

export const HEADERS = { start: 'loopx-start', pass: 'loopx-pass' };

export async function passOf(side: 'page' | 'board', start: string, secret: string): Promise<string> {
  const bytes = (text: string) => new TextEncoder().encode(text);
  const key = await crypto.subtle.importKey('raw', bytes(secret), { name: 'HMAC', hash: 'SHA-256' }, false, ['sign']);
  const signature = await crypto.subtle.sign('HMAC', key, bytes(`${side} ${start}`));
  return Array.from(new Uint8Array(signature), (byte) => byte.toString(16).padStart(2, '0')).join('');
}
