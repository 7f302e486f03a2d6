/* global outerThis, globalThis, self, window, global */
/* exported root */

var root =
  typeof globalThis === 'object' ? globalThis
  : typeof self === 'object' ? self
  : typeof window === 'object' ? window
  : typeof global === 'object' ? global
  : outerThis;
