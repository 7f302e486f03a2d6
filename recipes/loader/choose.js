/* global root, plan, probeEngine, find */
/* exported choose */

/** Lowering any of these costs more time than a smaller download saves. */
var FAST_FEATURES = ['simd', 'exception-handling', 'exnref', 'tail-call'];

function nameOf(item) {
  return item.name;
}

function named(list, name) {
  return find(list, function (item) {
    return item.name === name;
  });
}

/** @returns {string} why the engine cannot take this build, or '' if it can */
function objection(rung, build, engine, mayBeEarly) {
  if (!build) return 'it was not built for this profile';
  if (rung.javascript) return engine.features['typed-arrays'] ? '' : engine.obstacle;
  if (engine.obstacle) return engine.obstacle;
  var missing = build.features.filter(function (feature) {
    return !engine.features[feature];
  });
  if (missing.length) return 'the engine lacks ' + missing.join(', ');
  return engine.features.early && !mayBeEarly ? 'early WebAssembly engines crash on large modules' : '';
}

/** Moves each lowered full module behind the reduced one, unless it is faster. */
function preferReduced(options, profile) {
  var reduced = find(options, function (option) {
    return !option.objection && !option.rung.javascript && option.build.profile !== null;
  });
  var at = options.indexOf(reduced);
  var overtaken = options.slice(1, Math.max(at, 0)).filter(function (option) {
    return !option.objection && !FAST_FEATURES.some(function (feature) {
      return option.build.features.indexOf(feature) >= 0 && reduced.build.features.indexOf(feature) < 0;
    });
  });
  overtaken.reverse().forEach(function (option) {
    options.splice(options.indexOf(option), 1);
    options.splice(options.indexOf(reduced) + 1, 0, option);
    reduced.note = 'the profile "' + profile + '" is smaller than ' + option.rung.name + ' and as fast';
  });
}

/**
 * The rungs to try, in order, each with its build and any objection to it. `refusal` is set when
 * the request names something that does not exist.
 */
function choose(request) {
  var engine = probeEngine();
  var name = request.profile || 'full';
  var profile = named(plan.profiles, name);
  var force = request.force || root.REACH_FORCE;
  var choice = { profile: name, features: engine.features, options: [], refusal: '' };

  if (!profile && name !== 'full') {
    choice.refusal = 'there is no profile "' + name + '"; there are: ' + plan.profiles.map(nameOf).join(', ');
  } else if (force && !named(plan.rungs, force)) {
    choice.refusal = 'there is no rung "' + force + '"; there are: ' + plan.rungs.map(nameOf).join(', ');
  } else {
    choice.options = (force ? [named(plan.rungs, force)] : plan.rungs).map(function (rung) {
      var build = find(rung.builds, function (candidate) {
        return candidate.profile === null || candidate.profile === name;
      });
      var small = build && build.profile !== null && profile.early;
      return {
        rung: rung,
        build: build,
        objection: objection(rung, build, engine, force || small),
        note: force ? 'it was forced' : 'the engine has all that it uses'
      };
    });
    if (profile && profile.outside.length) preferReduced(choice.options, name);
  }
  return choice;
}
