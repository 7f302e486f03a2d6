/* exported createShell */
/* global require, process, print, load, read, drainJobQueue */

/**
 * What the runner needs of the program that runs it.
 * @typedef {object} Shell
 * @property {(line: string) => void} write
 * @property {(path: string) => void} evaluate runs a script in the global scope
 * @property {(path: string) => Uint8Array} bytes
 * @property {(path: string, name: string) => any} loader
 * @property {object} [host] the loader's `host` option
 * @property {() => void} drain returns once nothing is left that the program would not wait for by itself
 * @property {() => void} exit
 */

/** @returns {Shell} */
function nodeShell() {
  var fs = require('fs'), vm = require('vm');
  return {
    // Written at once, so that a hang shows where it is.
    write: function (line) { fs.writeSync(1, line + '\n'); },
    evaluate: function (path) { vm.runInThisContext(fs.readFileSync(path, 'utf8'), { filename: path }); },
    bytes: function (path) { return new Uint8Array(fs.readFileSync(path)); },
    loader: function (path) { return require(path); },
    drain: function () {},
    exit: function () { process.exit(0); }
  };
}

/**
 * Duktape, SpiderMonkey and JavaScriptCore: a global scope like a worker's, with timers but no files.
 * @param {Record<string, string> | undefined} files a character for each byte, for a shell that cannot read
 * @returns {Shell}
 */
function plainShell(global, files) {
  var timers = [], now = 0, lastTimer = 0;

  function text(path) {
    if (!(path in files)) throw new Error('no such file: ' + path);
    return files[path];
  }
  function evaluate(path) {
    // `escape` and `decodeURIComponent` together read UTF-8.
    if (files) (0, eval)(/[\x80-\xff]/.test(text(path)) ? decodeURIComponent(escape(text(path))) : text(path));
    else load(path);
  }
  function bytes(path) {
    if (!files) return read(path, 'binary');
    var source = text(path), out = new Uint8Array(source.length);
    for (var i = 0; i < out.length; i++) out[i] = source.charCodeAt(i);
    return out;
  }

  if (!global.setTimeout) {
    global.setTimeout = function (callback, delay) {
      var args = [].slice.call(arguments, 2), due = now + (delay || 0), at = timers.length;
      while (at > 0 && timers[at - 1].due > due) at--;
      timers.splice(at, 0, { id: ++lastTimer, due: due, run: function () { callback.apply(null, args); } });
      return lastTimer;
    };
    global.clearTimeout = function (id) {
      timers = timers.filter(function (timer) { return timer.id !== id; });
    };
  }
  global.self = global;
  global.console = global.console || {};
  ['log', 'info', 'debug', 'warn', 'error'].forEach(function (level) {
    global.console[level] = global.console[level] || print;
  });
  // Duktape has a `require` that finds nothing.
  delete global.require;

  return {
    write: print,
    evaluate: evaluate,
    bytes: bytes,
    loader: function (path, name) {
      evaluate(path);
      return global[name];
    },
    host: { loadScript: evaluate, fetchBytes: bytes },
    drain: function () {
      for (;;) {
        if (typeof drainJobQueue === 'function') drainJobQueue();
        var timer = timers.shift();
        if (!timer) return;
        now = timer.due;
        timer.run();
      }
    },
    exit: function () { timers = []; }
  };
}

/** @returns {Shell} */
function createShell(job, global) {
  return job.shell === 'node' ? nodeShell() : plainShell(global, job.files);
}
