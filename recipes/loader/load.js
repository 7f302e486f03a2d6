/* global root, plan, entry, platform, attempt, both, share, later, messageOf, find */
/* global choose, hostFor, receive, compile, restrict, shippedObstacle, startShipped */

/** Runs `step`, the making of an instance, and marks a failure that every rung would repeat. */
function instantiate(step, done) {
  attempt(step, function (error, instance) {
    // A bare module's imports and start function are the caller's: to retry would run them twice.
    var isFinal = !!error && !plan.glue && !/^(Range|Compile)Error$/.test(error.name);
    done(isFinal ? { isFinal: true, cause: error } : error, instance);
  });
}

function startWasm(host, rung, address, imports, note, done) {
  var wasm = root.WebAssembly;
  var loadRuntime = receive.bind(null, host, plan.runtime, 'runtime');
  both(compile.bind(null, host, address, note), loadRuntime, function (error, compiled, link) {
    if (error) return done(error);
    instantiate(function (finish) {
      var linked = link(wasm, rung.name, imports, host.require, host.locate('shipped/'));
      function complete(instance) {
        return { api: linked.finish(instance.exports), namespace: linked.namespace };
      }
      if (platform.isWeb) return wasm.instantiate(compiled, linked.imports).then(complete);
      finish(null, complete(new wasm.Instance(compiled, linked.imports)));
    }, done);
  });
}

function startJavaScript(host, option, imports, done) {
  receive(host, option.build.file, option.rung.name + '/' + option.build.profile, function (error, start) {
    if (error) return done(error);
    instantiate(function (finish) {
      finish(null, start(imports, host.require, host.locate('shipped/')));
    }, done);
  });
}

function explainOutside(profile, name) {
  var having = plan.profiles.filter(function (other) {
    return other.outside.indexOf(name) < 0;
  }).map(function (other) {
    return other.name;
  });
  var remedy = having.length ? 'the profiles that have it: ' + having.join(', ') : 'no profile has it';
  return name + ' is not in the profile "' + profile + '"; ' + remedy;
}

/** Makes an instance on one rung, or joins the load that is making it. */
function startRung(option, request, note, done) {
  var host = hostFor(request);
  var isShipped = option.rung === plan.rungs[0] && option.rung.name === 'shipped';
  var moved = (isShipped && request.shipped) || {};
  var address = moved.wasm ? platform.resolve(String(moved.wasm)) : host.locate(option.build.file);
  var imports = plan.glue ? undefined : request.imports;
  var start = option.rung.javascript
    ? startJavaScript.bind(null, host, option, imports)
    : startWasm.bind(null, host, option.rung, address, imports, note);

  if (isShipped && plan.glue) {
    var glueAddress = moved.glue ? platform.resolve(String(moved.glue)) : host.locate(plan.glue.file);
    var obstacle = shippedObstacle(host, glueAddress, moved.wasm && !moved.glue);
    if (obstacle) note('its own glue ' + obstacle + ', so it runs under ' + plan.runtime);
    else start = startShipped.bind(null, host, glueAddress, address, note);
  }
  share(['instance', address, imports], !imports, function (finish) {
    attempt(start, function (error, instance) {
      var profile = find(plan.profiles, function (candidate) {
        return candidate.name === option.build.profile;
      });
      if (!error && profile) {
        instance.api = restrict(instance.api, profile.outside, explainOutside.bind(null, profile.name));
      }
      finish(error, instance);
    });
  }, done);
}

/** Walks down the rungs until `tryRung` succeeds on one, and keeps the cause of every step. */
function descend(request, tryRung, done) {
  var choice = choose(request);
  var causes = choice.refusal ? [choice.refusal] : [];
  var result = { rung: null, profile: choice.profile, reason: '', features: choice.features };

  function end(error, instance) {
    result.reason = causes.join('; ');
    done(error, result, instance);
  }

  function step(index) {
    var option = choice.options[index];
    if (!option) return end(new Error('cannot load ' + plan.name + ': ' + causes.join('; ')));
    function note(text) {
      causes.push(option.rung.name + ': ' + text);
    }
    if (option.objection) {
      note(option.objection);
      return step(index + 1);
    }
    attempt(tryRung.bind(null, option, request, note), function (error, instance) {
      if (error) {
        note(messageOf(error.isFinal ? error.cause : error));
        return error.isFinal ? end(error.cause) : step(index + 1);
      }
      note('chosen, as ' + option.note);
      result.rung = option.rung.name;
      result.profile = option.build.profile === null ? 'full' : option.build.profile;
      end(null, instance);
    });
  }
  step(0);
}

var loader = {
  state: null,

  detect: function (request) {
    var detected;
    descend(request || {}, function (option, ignoredRequest, note, done) {
      done();
    }, function (error, result) {
      detected = result;
    });
    return detected;
  },

  load: function (request, callback) {
    if (typeof request === 'function') return loader.load({}, request);
    later.held++;
    try {
      descend(request || {}, startRung, function (error, result, instance) {
        result.error = error;
        result.api = instance ? instance.api : null;
        result.WebAssembly = instance ? instance.namespace || root.WebAssembly : null;
        later(function () {
          loader.state = result;
          if (callback) callback(error, result);
        });
      });
    } finally {
      later.held--;
    }
    later.flush();
  }
};

if (entry.module) entry.module.exports = loader;
if (entry.isClassic && !platform.require) root[plan.global] = loader;
