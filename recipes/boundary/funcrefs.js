// Tables hold raw functions, and JavaScript must see their wrappers.
/* global PREFIX, TAKES_FOREIGN, WRAPPER, RAW, OWNER, owner, raw, preparations, mark, wrapOnce, enter, leave, failed */
/* exported checkFunc, adopt */

var ADOPTED = 'reach:adopted';
var wrappersByType = [];

/** For a function whose values all cross as they are. */
function wrapPlain(func) {
  if (typeof leave !== 'function') return func;
  function wrapper() {
    var result, entered = enter();
    try { result = func.apply(undefined, arguments); } catch (error) { throw failed(error, entered); }
    leave(entered);
    return result;
  }
  if (Object.getOwnPropertyDescriptor(wrapper, 'length').configurable) mark(wrapper, 'length', func.length);
  return wrapper;
}

function wrap(func) { return func && wrapOnce(wrapPlain, func); }

/** A function of another module's may expect its references, results or exceptions in another place. */
function unwrap(func) {
  var other = func && func[OWNER];
  if (typeof func === 'function' && other !== owner && (other ? other.sealed || owner.sealed : !TAKES_FOREIGN)) {
    throw new TypeError("on this rung, the module cannot call another module's function through a table");
  }
  return (func && func[RAW]) || func;
}

function checkFunc(value) {
  if (value !== null && typeof value !== 'function') throw new TypeError('a funcref must be a function or null');
  return value;
}

/** Makes a real table take and give wrappers, and take the arguments that old engines ignore. */
function adopt(table) {
  if (!table || table[ADOPTED]) return table;
  var get = table.get, set = table.set, grow = table.grow;
  mark(table, ADOPTED, true);
  mark(table, 'get', function (index) { return wrap(get.call(table, index)); });
  mark(table, 'set', function (index, func) { set.call(table, index, arguments.length > 1 ? unwrap(func) : null); });
  mark(table, 'grow', function (count, func) {
    var length = grow.call(table, count);
    for (var i = length; func && i < table.length; i++) set.call(table, i, unwrap(func));
    return length;
  });
  return table;
}

// `f12` is function 12 as tables hold it, and `f12:3` the same as JavaScript may call it, of type 3.
preparations.push(function () {
  Object.getOwnPropertyNames(raw).forEach(function (name) {
    var pair = name.slice(0, PREFIX.length) === PREFIX && /^(f\d+):(\d+)$/.exec(name.slice(PREFIX.length));
    if (!pair) return;
    var held = raw[PREFIX + pair[1]], wrapper = wrapOnce(wrappersByType[pair[2]], raw[name]);
    mark(held, WRAPPER, wrapper);
    mark(wrapper, RAW, held);
    mark(wrapper, OWNER, owner);
  });
});
