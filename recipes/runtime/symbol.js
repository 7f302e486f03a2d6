// Without Symbol, a symbol is an object that turns into a key starting with `@@`.

/** `@@iterator` is also the key that swc's helpers look for. */
var $iteratorKey = $globalThis.Symbol && $globalThis.Symbol.iterator || '@@iterator';

/** The symbols made here, by key. */
var $symbols = Object.create(null);

var $Symbol = $globalThis.Symbol || (function () {
  var count = 0;
  function make(key, description) {
    var symbol = Object.create(Symbol.prototype, { description: { value: description } });
    return ($symbols[key] = $hide(symbol, 'toString', function () { return key; }));
  }
  function Symbol(description) {
    return make('@@' + ++count + ':' + description, description);
  }
  return $hideAll(Symbol, {
    'for': function (name) { return $symbols['@@for:' + name] || make('@@for:' + name, String(name)); },
    keyFor: function (symbol) { return /^@@for:/.test(symbol) ? symbol.description : undefined; },
    iterator: $iteratorKey,
    asyncIterator: '@@asyncIterator',
    toStringTag: '@@toStringTag'
  });
})();

/** Makes an iterator from a function that returns its next `[value]`, or nothing at the end. */
function $iterator(step) {
  var done = false;
  var iterator = $hide({}, 'next', function () {
    var item = !done && step();
    done = !item;
    return { value: item ? item[0] : undefined, done: done };
  });
  return $hide(iterator, $iteratorKey, function () { return iterator; });
}

function $listIterator(list, pick) {
  var index = 0;
  return $iterator(function () { return index < list.length && [pick(index++)]; });
}

/** @this {any} */
function $listValues() {
  var list = typeof this === 'string' || this instanceof String
    ? this.match(/[\ud800-\udbff][\udc00-\udfff]|[\s\S]/g) || []
    : this;
  return $listIterator(list, function (index) { return list[index]; });
}

/** `value[Symbol.iterator]`, also for the built-in values that are not iterable on old engines. */
function $iteratorMethod(value) {
  var method = value[$iteratorKey];
  if (method !== undefined) return method;
  var isSequence = $isList(value) || /String|Arguments/.test(Object.prototype.toString.call(value));
  return isSequence ? $listValues : undefined;
}

/** `value[Symbol.iterator]()`. Without Symbol, a compiled generator has only its `next`. */
function $iterate(value) {
  var method = $iteratorMethod(value);
  if (method) return method.call(value);
  if (!$globalThis.Symbol && value.next) return value;
  throw new TypeError('the value is not iterable');
}

function $each(iterable, visit) {
  for (var iterator = $iterate(iterable), step; !(step = iterator.next()).done;) visit(step.value);
}

/** The first `limit` values, or all, for a spread or an array pattern. */
function $unpack(iterable, limit) {
  for (var list = [], iterator = $iterate(iterable), step; list.length !== limit && !(step = iterator.next()).done;) {
    list.push(step.value);
  }
  return list;
}
