import { Socket } from 'node:net';
import { expect, onTestFinished } from 'vitest';

/** Makes every socket fail before it connects, should a library go past the injected `fetch`. */
export function forbidSockets() {
  if (Socket.prototype.connect.isForbidden) return;
  const { connect } = Socket.prototype;
  const attempts = [];
  const refuse = (...args) => {
    attempts.push(args);
    throw new Error('A simulated test may not open a socket.');
  };
  Socket.prototype.connect = Object.assign(refuse, { isForbidden: true });
  onTestFinished(() => {
    Socket.prototype.connect = connect;
    expect(attempts).toEqual([]);
  });
}
