/* global outerThis, globalThis, self, window, global, module, require */
/* exported root, isCommonJs, nodeRequire */

var root =
  typeof globalThis === 'object' ? globalThis
  : typeof self === 'object' ? self
  : typeof window === 'object' ? window
  : typeof global === 'object' ? global
  : outerThis;

var isCommonJs = typeof module === 'object' && module !== null && typeof module.exports === 'object';

/** Node's `require`, and not that of an AMD loader or a bundle in a page. */
var nodeRequire =
  isCommonJs && typeof require === 'function' && root.process && root.process.versions ? require : undefined;
