/* global root, plan, entry, platform, attempt, both, compile */
/* exported shippedObstacle, startShipped */

/**
 * Glue names these without checking, some only inside calls, where a failure would come too late to
 * fall back. An engine that has them all also has the syntax that wasm-bindgen writes.
 */
var GLUE_NEEDS = ['BigInt64Array', 'FinalizationRegistry', 'TextDecoder', 'TextEncoder', 'queueMicrotask'];

/** The address of the classic glue for which this loader has taken the global. */
var claimedFor;

/** @returns {string} why the package's own glue cannot be loaded here, or '' if it can */
function shippedObstacle(host, glueAddress, wasmMoved) {
  var shape = plan.glue.entry;
  var missing = GLUE_NEEDS.concat(plan.glue.needs).filter(function (path) {
    return !path.split('.').reduce(function (holder, name) {
      return holder[name];
    }, root);
  });
  if (shape.kind === 'bundler') return 'is for a bundler';
  if (missing.length) return 'needs ' + missing.join(', ');
  if (shape.kind === 'module') return host.importModule ? '' : 'is an ES module';
  if (shape.kind === 'commonjs') {
    return !host.require || !host.isPlatform ? 'is for Node' : wasmMoved ? 'reads its own wasm' : '';
  }
  if (!entry.shippedGlobal || !(platform.loadScript || !host.isPlatform)) return 'is a classic script';
  if ((host.require && host.isPlatform) || claimedFor === glueAddress) return '';
  // Every no-modules package declares `wasm_bindgen`, and a second declaration is a syntax error.
  var claim = 'reach:' + shape.global;
  if (root[claim] || entry.shippedGlobal() !== undefined) return 'would redefine ' + shape.global;
  Object.defineProperty(root, claim, { value: true });
  claimedFor = glueAddress;
  return '';
}

function loadShippedGlue(host, address, done) {
  var shape = plan.glue.entry;
  if (shape.kind === 'module') return host.importModule(address, done);
  if (host.require && host.isPlatform) return done(null, platform.readDeclared(address, shape.global));
  if (entry.shippedGlobal()) return done(null, entry.shippedGlobal());
  attempt(host.loadScript.bind(null, address), function (error) {
    var api = error ? null : entry.shippedGlobal();
    done(api ? null : error || new Error(address + ' did not define ' + shape.global), api);
  });
}

/** Loads and initialises the package's own glue, unchanged. */
function startShipped(host, glueAddress, wasmAddress, note, done) {
  var shape = plan.glue.entry;
  if (shape.kind === 'commonjs') return done(null, { api: host.require(glueAddress) });
  var loadGlue = loadShippedGlue.bind(null, host, glueAddress);
  both(compile.bind(null, host, wasmAddress, note), loadGlue, function (error, compiled, api) {
    if (error) return done(error);
    attempt(function () {
      var argument = plan.glue.init_takes_object ? { module_or_path: compiled } : compiled;
      return root.Promise.resolve(shape.init ? api[shape.init](argument) : api(argument));
    }, function (failure) {
      done(failure, { api: api });
    });
  });
}
