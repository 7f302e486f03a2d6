// Runs a package's own init function around an instantiation that the loader does.
//
// The function is given a token for a module, and its calls to WebAssembly come here. While it
// runs, `$Promise` is the runtime's own, whose jobs can be run at once. So it gets as far as asking
// for an instance inside `$beginInit`, and from there to its end inside `$finishInit`.

var $start = { call: null, imports: null, exports: null, waiting: [], failure: null, given: false };

/** Stands for a URL, a response, bytes, and the options object that holds any of them. */
var $token = (function () {
  var token = { ok: true, arrayBuffer: function () { return token; } };
  token.module = token.module_or_path = token;
  return token;
})();

/** Replaces `fetch`, `readFile`, `URL`, `Request` and `Response`. Nothing is an instance of it. */
function $giveToken() {
  return $token;
}

function $startModule() {}

function $startCompile() {
  return $Promise.resolve(new $startModule());
}

/** A synchronous init cannot be paused: it is abandoned here, and called again later. */
function $startInstance(module, imports) {
  if (!$start.exports) {
    $start.imports = imports;
    throw $start;
  }
  // Old glue instantiates on every call of init. There is one instance, and it starts once.
  this.exports = $start.given
    ? Object.create($start.exports, { __wbindgen_start: { value: function () {} } })
    : $start.exports;
  $start.given = true;
}

function $startInstantiate(module, imports) {
  return new $Promise(function (resolve) {
    function answer() {
      var instance = new $startInstance(module, imports);
      resolve(module instanceof $startModule ? instance : { instance: instance, module: new $startModule() });
    }
    if ($start.exports) return answer();
    $start.imports = imports;
    $start.waiting.push(answer);
  });
}

function $restart() {
  throw new Error('this build cannot instantiate its module again; load the package in a new page or process');
}

function $runInit(step) {
  var hostPromise = $Promise;
  $Promise = $OwnPromise;
  $OwnPromise.resolve().then(step).then(null, function (error) {
    if (error !== $start) $start.failure = { error: error };
  });
  $runJobs();
  $Promise = hostPromise;
  if ($start.failure) throw $start.failure.error;
}

/** Returns the imports. `call` calls the package's init function with its argument. */
function $beginInit(call) {
  $start.call = function () { return call($token); };
  $runInit($start.call);
  if (!$start.imports) throw new Error("the package's init function did not instantiate its module");
  return $start.imports;
}

function $finishInit(exports) {
  $start.exports = exports;
  $runInit($start.waiting.length ? function () {
    $start.waiting.forEach(function (answer) { answer(); });
  } : $start.call);
}

/** A top-level `await`, in a branch meant for hosts that load WebAssembly another way. */
function $awaited(value) {
  if (value && typeof value.then === 'function') throw new Error('this build cannot run a top-level await');
  return value;
}
