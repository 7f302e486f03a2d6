/* exported createWorkloads */

/**
 * Collects workloads and runs them. It needs nothing but ES5 and typed arrays, so any host can use it.
 * A script is evaluated with `declare` as its global `workload`.
 */
function createWorkloads() {
  'use strict';
  var list = [];

  function escapeUnit(unit) {
    return '\\u' + (0x10000 + unit.charCodeAt(0)).toString(16).slice(1);
  }

  // The text of a current JSON.stringify. Duktape's escapes U+2028, and older ones leave lone surrogates.
  function canonicalJson(value) {
    var text = JSON.stringify(value);
    if (text === undefined) throw new TypeError('a workload must return a JSON value or a Uint8Array');
    return text.replace(/\\u202[89]|\\.|[\ud800-\udbff][\udc00-\udfff]|[\ud800-\udfff]/g, function (match) {
      if (match.length === 6) return String.fromCharCode(parseInt(match.slice(2), 16));
      return match.length === 1 ? escapeUnit(match) : match;
    });
  }

  /** @returns {{ json: string } | { hex: string }} */
  function encode(value) {
    if (!(value instanceof Uint8Array)) return { json: canonicalJson(value) };
    var digits = [];
    for (var i = 0; i < value.length; i++) digits.push((256 + value[i]).toString(16).slice(1));
    return { hex: digits.join('') };
  }

  function describe(error) {
    var text = String(error), stack = error && error.stack ? String(error.stack) : '';
    // A frame in a derived script may quote its whole line.
    return (stack.indexOf(text) === 0 ? stack : text + '\n' + stack).slice(0, 2000);
  }

  /** Calls `finish` once, with `{ json }`, `{ hex }`, `{ error }` or `{ missing }`. */
  function runOne(workload, api, finish) {
    function fail(error) { finish({ error: describe(error) }); }
    function succeed(value) {
      var encoded;
      try { encoded = encode(value); } catch (error) { return fail(error); }
      finish(encoded);
    }
    var missing = workload.needs.filter(function (name) { return api[name] === undefined; }), result;
    if (missing.length) return finish({ missing: missing });
    try { result = workload.body(api); } catch (error) { return fail(error); }
    if (result && typeof result.then === 'function') result.then(succeed, fail);
    else succeed(result);
  }

  return {
    list: list,
    describe: describe,

    declare: function (name, options, body) {
      if (typeof name !== 'string' || !options || typeof body !== 'function') {
        throw new TypeError('call workload(name, options, function (api) { ... })');
      }
      if (list.some(function (other) { return other.name === name; })) {
        throw new TypeError('two workloads are named ' + name);
      }
      list.push({
        name: name,
        profile: options.profile,
        needs: [].concat(options.needs || []),
        expect: 'expect' in options ? encode(options.expect) : undefined,
        body: body
      });
    },

    /**
     * Runs `chosen`, a part of `list`, one after another on one instance.
     * @param {{ start(name: string): void, result(name: string, outcome: object, ms: number): void, done(): void }} on
     */
    run: function (chosen, api, on) {
      (function next(index) {
        if (index === chosen.length) return on.done();
        var workload = chosen[index];
        on.start(workload.name);
        var started = Date.now();
        runOne(workload, api, function (outcome) {
          on.result(workload.name, outcome, Date.now() - started);
          setTimeout(function () { next(index + 1); }, 0);
        });
      })(0);
    }
  };
}
