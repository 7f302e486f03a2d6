var $jobs = [];

var $nextJob = 0;

function $runJobs() {
  while ($nextJob < $jobs.length) {
    var job = $jobs[$nextJob];
    $jobs[$nextJob++] = null;
    job();
  }
  $jobs.length = $nextJob = 0;
}

/** Runs `job` as soon after the current task as the host allows. */
function $later(job) {
  if ($jobs.push(job) > 1) return;
  var process = $globalThis.process;
  if ($globalThis.Promise) $globalThis.Promise.resolve().then($runJobs);
  else if (process && process.nextTick) process.nextTick($runJobs);
  else if ($globalThis.setTimeout) $globalThis.setTimeout($runJobs, 0);
}

var $OwnPromise = (function () {
  function Promise(executor) {
    var reactions = [], outcome;

    function settle(fulfilled, value) {
      outcome = { fulfilled: fulfilled, value: value };
      reactions.splice(0).forEach(react);
    }
    function react(reaction) {
      if (outcome) $later(function () { reaction(outcome); });
      else reactions.push(reaction);
    }
    function adopt(value) {
      var then = $isObject(value) && value.then;
      if (value === self) throw new TypeError('Chaining cycle detected for promise');
      if (typeof then === 'function') $later(function () { run(then.bind(value)); });
      else settle(true, value);
    }
    function run(source) {
      var called = false;
      function reject(reason) {
        if (!called) settle(false, reason);
        called = true;
      }
      function resolve(value) {
        if (called) return;
        called = true;
        try { adopt(value); } catch (error) { settle(false, error); }
      }
      try { source(resolve, reject); } catch (error) { reject(error); }
    }

    var self = $hide(this, '_react', react);
    run(executor);
  }

  $hideAll(Promise.prototype, {
    then: function (onFulfilled, onRejected) {
      var react = this._react;
      return new Promise(function (resolve, reject) {
        react(function (outcome) {
          var handler = outcome.fulfilled ? onFulfilled : onRejected;
          if (typeof handler !== 'function') return (outcome.fulfilled ? resolve : reject)(outcome.value);
          try { resolve(handler(outcome.value)); } catch (error) { reject(error); }
        });
      });
    },
    'catch': function (onRejected) { return this.then(null, onRejected); },
    'finally': $finally
  });
  return $hideAll(Promise, {
    resolve: function (value) {
      return value instanceof Promise ? value : new Promise(function (resolve) { resolve(value); });
    },
    reject: function (reason) {
      return new Promise(function (resolve, reject) { reject(reason); });
    }
  });
})();

var $Promise = $globalThis.Promise || $OwnPromise;

/** @this {any} */
function $finally(action) {
  var promise = this;
  function after() {
    return promise.constructor.resolve(action()).then(function () { return promise; });
  }
  return promise.then(after, after);
}

function $$finally(target) {
  return target && target.then && !target['finally'] ? { 'finally': $finally.bind(target) } : target;
}

var $queueMicrotask = $globalThis.queueMicrotask ? function (job) {
  $globalThis.queueMicrotask(job);
} : function (job) {
  $Promise.resolve().then(function () { job(); });
};

function $Promise$all(promises) {
  return $Promise.all ? $Promise.all(promises) : new $Promise(function (resolve, reject) {
    var values = $Array$from(promises), left = values.length;
    if (!left) resolve(values);
    values.forEach(function (promise, index) {
      $Promise.resolve(promise).then(function (value) {
        values[index] = value;
        if (!--left) resolve(values);
      }, reject);
    });
  });
}

function $Promise$allSettled(promises) {
  return $Promise.allSettled ? $Promise.allSettled(promises) : $Promise$all($Array$from(promises, function (promise) {
    return $Promise.resolve(promise).then(function (value) {
      return { status: 'fulfilled', value: value };
    }, function (reason) {
      return { status: 'rejected', reason: reason };
    });
  }));
}

function $Promise$race(promises) {
  return $Promise.race ? $Promise.race(promises) : new $Promise(function (resolve, reject) {
    $each(promises, function (promise) { $Promise.resolve(promise).then(resolve, reject); });
  });
}
