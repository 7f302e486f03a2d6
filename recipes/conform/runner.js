/* exported runJob */
/* global createShell, createWorkloads, importAsBundler, stripToEs5 */

/**
 * Loads one build and runs the workloads on it. `src/conform/job.rs` writes `job`, and reads the events.
 */
function runJob(job, global) {
  'use strict';
  var shell = createShell(job, global), workloads = createWorkloads();

  function report(event) {
    shell.write('\n@reach ' + JSON.stringify(event).replace(/[\x7f-\uffff]/g, function (unit) {
      return '\\u' + (0x10000 + unit.charCodeAt(0)).toString(16).slice(1);
    }));
  }

  function fail(message) {
    report({ event: 'failed', message: message });
    shell.exit();
  }

  // Every browser has these two, and packages assume them.
  function supplyHostServices() {
    function getRandomValues(array) {
      var bytes = new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
      for (var i = 0; i < bytes.length; i++) bytes[i] = Math.random() * 256;
      return array;
    }
    if (!global.crypto) global.crypto = { getRandomValues: getRandomValues };
    if (!global.performance) global.performance = { now: Date.now };
  }

  function declareWorkloads() {
    global.workload = workloads.declare;
    global.fixture = function (name) {
      if (!Object.prototype.hasOwnProperty.call(job.fixtures, name)) {
        throw new Error('no fixture ' + name + ': list it, or its folder, under [test] fixtures');
      }
      return shell.bytes(job.fixtures[name]);
    };
    job.workloads.forEach(function (path) { shell.evaluate(path); });
    report({ event: 'declared', workloads: workloads.list });
  }

  function runWorkloads(api) {
    var chosen = workloads.list.filter(function (workload) { return !job.only || job.only.indexOf(workload.name) >= 0; });
    workloads.run(chosen, api, {
      start: function (name) { report({ event: 'start', name: name }); },
      result: function (name, outcome, ms) { report({ event: 'result', name: name, outcome: outcome, ms: ms }); },
      done: function () {
        report({ event: 'done' });
        shell.exit();
      }
    });
  }

  // The loader can only run bundler glue through reach's own translation, which a reference must not share.
  function loadBuild(options, callback) {
    var note = '';
    if (job.bundlerEntry) {
      try {
        var original = { api: importAsBundler(job.bundlerEntry, global), rung: job.force, reason: 'the original package' };
        return setTimeout(function () { callback(null, original); }, 0);
      } catch (error) {
        note = '; this engine cannot import the original glue: ' + error;
      }
    }
    shell.loader(job.dist + '/' + job.loader, job.global).load(options, function (error, loaded) {
      callback(error, { api: loaded.api, rung: loaded.rung, reason: loaded.reason + note });
    });
  }

  function start() {
    if (job.withoutWasm) delete global.WebAssembly;
    if (job.stripped) stripToEs5(global);
    supplyHostServices();
    declareWorkloads();
    var started = Date.now(), options = { profile: job.profile, force: job.force, imports: global.workload.imports };
    if (shell.host) {
      options.host = shell.host;
      options.base = job.dist + '/';
    }
    loadBuild(options, function (error, loaded) {
      if (error) return fail('the loader failed: ' + loaded.reason + '\n' + workloads.describe(error));
      report({ event: 'loaded', rung: loaded.rung, reason: loaded.reason, ms: Date.now() - started });
      runWorkloads(loaded.api);
    });
    shell.drain();
  }

  try { start(); } catch (error) { fail(workloads.describe(error)); }
}
