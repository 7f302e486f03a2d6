/* global job, print */

// Loads one build, runs the package's first workload, then repeats its timed one. ES5, for every engine.
(function (root) {
  var isNode = typeof process === 'object', workloads = [];
  var now = isNode ? function () { var t = process.hrtime(); return t[0] * 1e3 + t[1] / 1e6; } : Date.now;

  function digest(result) {
    var text = result instanceof Uint8Array ? null : JSON.stringify(result), sum = 0;
    for (var i = 0; i < (text || result).length; i++) sum = (sum * 31 + (text ? text.charCodeAt(i) : result[i])) | 0;
    return sum;
  }

  function measure(api, start) {
    var first = digest(workloads[0].run(api)), firstMs = now() - start, warmMs = Infinity, timed;
    var run = workloads.filter(function (workload) { return workload.timed; })[0].run;
    // At least two runs where a JIT can warm up; an interpreter's first is as good as any.
    for (var runs = 0, end = now() + job.milliseconds; runs < job.runs || now() < end; runs++) {
      var before = now(), result = run(api);
      warmMs = Math.min(warmMs, now() - before);
      if (!runs) timed = digest(result);
    }
    var line = JSON.stringify({ first_ms: firstMs, warm_ms: warmMs, digests: [first, timed] });
    (isNode ? console.log : print)('\n' + line);
  }

  root.workload = function (name, options, run) { workloads.push({ timed: options.timed, run: run }); };
  root.crypto = root.crypto || { getRandomValues: function (array) { return array; } };
  root.performance = root.performance || { now: now };
  if (!isNode) {
    // Duktape has no files, so `drive` is called after the scripts that follow this one.
    var loading = now();
    root.self = root;
    root.console = root.console || { error: print };
    root.drive = function () { measure(root[job.name], loading); };
    return;
  }
  require('vm').runInThisContext(require('fs').readFileSync(job.workloads, 'utf8'));
  var start = now();
  if (job.polywasm) root.WebAssembly = require(job.polywasm).WebAssembly;
  if (!job.rung) return measure(require(job.script), start);
  require(job.script).load({ force: job.rung }, function (error, loaded) {
    if (error) throw error;
    measure(loaded.api, start);
  });
})((0, eval)('this'));
