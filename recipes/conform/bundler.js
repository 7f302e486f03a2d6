/* exported importAsBundler */
/* global require, WebAssembly */

/**
 * Imports bundler-target glue on a current Node, as a bundler would: a script is an ES module whatever
 * package.json says, its extension may be left out, and a wasm file is a module of its instance's exports.
 * Node's own import of wasm will not do, since it unwraps the `WebAssembly.Global` that old glue writes to.
 */
function importAsBundler(entry, global) {
  'use strict';
  var fs = require('fs'), urls = require('url'), quote = JSON.stringify, compiled = [];

  function wasmAsModule(bytes) {
    var wasm = new WebAssembly.Module(bytes);
    var from = WebAssembly.Module.imports(wasm).map(function (item) { return quote(item.module); });
    from = from.filter(function (name, i) { return from.indexOf(name) === i; });
    var imports = from.map(function (name, i) { return name + ': m' + i; });
    return from.map(function (name, i) { return 'import * as m' + i + ' from ' + name + ';'; }).concat(
      'const all = reachInstantiate(' + (compiled.push(wasm) - 1) + ', {' + imports.join() + '});',
      WebAssembly.Module.exports(wasm).map(function (item, i) {
        return 'const e' + i + ' = all[' + quote(item.name) + ']; export { e' + i + ' as ' + quote(item.name) + ' };';
      })
    ).join('\n');
  }

  global.reachInstantiate = function (index, imports) {
    return new WebAssembly.Instance(compiled[index], imports).exports;
  };
  var hooks = require('module').registerHooks({
    resolve: function (specifier, context, next) {
      var candidates = /^\./.test(specifier) ? ['', '.js', '.wasm'] : [];
      var found = candidates.filter(function (ending) {
        return fs.existsSync(new urls.URL(specifier + ending, context.parentURL));
      });
      return next(specifier + (found[0] || ''), context);
    },
    load: function (url, context, next) {
      if (!/^file:.*\.(js|wasm)$/.test(url)) return next(url, context);
      var bytes = fs.readFileSync(new urls.URL(url));
      return { format: 'module', source: /\.js$/.test(url) ? bytes : wasmAsModule(bytes), shortCircuit: true };
    }
  });
  var Instance = WebAssembly.Instance, hasStarted = false;
  WebAssembly.Instance = function (wasm, imports) {
    hasStarted = true;
    return new Instance(wasm, imports);
  };
  try {
    var api = require(entry);
    if (!hasStarted) throw new Error('it waits for a call of its init function');
    return api;
  } finally {
    WebAssembly.Instance = Instance;
    hooks.deregister();
  }
}
