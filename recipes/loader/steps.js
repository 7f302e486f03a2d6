/* global root */
/* exported attempt, both, share, later, messageOf, find */

// Asynchronous steps without Promise. A step takes a callback `done(error, value)`.

/**
 * Runs a step that may throw, return a thenable, or call back, at once or later. `done` is called
 * once and outside the `try`, so that what it throws is never taken for the step's failure.
 */
function attempt(step, done) {
  var running = true;
  var outcome;
  function settle(error, value) {
    if (outcome) return;
    outcome = [error, value];
    if (!running) done(error, value);
  }
  function fail(error) {
    settle(error || new Error('failed with ' + error));
  }
  try {
    var returned = step(settle);
    if (returned && typeof returned.then === 'function') {
      returned.then(function (value) {
        settle(null, value);
      }, fail);
    }
  } catch (error) {
    fail(error);
  }
  running = false;
  if (outcome) done(outcome[0], outcome[1]);
}

/** Runs two steps side by side, and calls `done(error, firstValue, secondValue)`. */
function both(first, second, done) {
  var errors = [];
  var values = [];
  var left = 2;
  [first, second].forEach(function (step, index) {
    attempt(step, function (error, value) {
      errors[index] = error;
      values[index] = value;
      if (--left === 0) done(errors[0] || errors[1], values[0], values[1]);
    });
  });
}

var shared = [];

/**
 * Runs a step once for all callers that give the same `key`, a list compared by identity. A failure
 * is forgotten, so that a later call tries again, and so is a value unless `keep` is set.
 */
function share(key, keep, step, done) {
  var run = find(shared, function (other) {
    return key.every(function (part, index) {
      return part === other.key[index];
    });
  });
  if (run) {
    if (run.waiting) run.waiting.push(done);
    else done(null, run.value);
    return;
  }
  run = { key: key, waiting: [done] };
  shared.push(run);
  attempt(step, function (error, value) {
    var waiting = run.waiting;
    run.waiting = null;
    run.value = value;
    if (error || !keep) shared.splice(shared.indexOf(run), 1);
    waiting.forEach(function (waiter) {
      waiter(error, value);
    });
  });
}

var deferred = [];

/**
 * Calls `task` on a fresh stack, where what it throws is reported as uncaught. A shell with no
 * event loop runs it when `later.flush` is called, or at once while `later.held` is zero.
 */
function later(task) {
  if (root.queueMicrotask) root.queueMicrotask(task);
  else if (root.setTimeout) root.setTimeout(task, 0);
  else if (later.held) deferred.push(task);
  else task();
}
later.held = 0;
later.flush = function () {
  while (!later.held && deferred.length) deferred.shift()();
};

function messageOf(error) {
  return String((error && error.message) || error);
}

function find(list, test) {
  return list.filter(test)[0];
}
