// Arrays and typed arrays. `list.fill(0)` is compiled to `$$fill(list).fill(0)`, so a method's part
// returns its argument, unless that lacks the method. No prototype is changed.

function $isTyped(value) {
  return !!value && value.BYTES_PER_ELEMENT > 0 && typeof value.subarray === 'function';
}

function $isList(value) {
  return Array.isArray(value) || $isTyped(value);
}

/** Makes the part for a method of lists, of strings, or of both. */
function $supply(name, ofList, ofString) {
  return function (target) {
    if (target === undefined || target === null || target[name] !== undefined) return target;
    var method = typeof target === 'string' ? ofString : $isList(target) && ofList, stand = {};
    if (!method) return target;
    stand[name] = function () { return method.apply(null, [target].concat([].slice.call(arguments))); };
    return stand;
  };
}

/** Lends typed arrays a method of ES5's arrays. With `retypes`, its result gets their type. */
function $lend(name, retypes) {
  return $supply(name, function (list) {
    var result = Array.prototype[name].apply(list, [].slice.call(arguments, 1));
    return retypes ? new list.constructor(result) : result;
  });
}

function $toInteger(value) {
  value = +value || 0;
  return value < 0 ? Math.ceil(value) : Math.floor(value);
}

/** A position that may count from the end, clamped. */
function $position(value, length, absent) {
  if (value === undefined) return absent;
  value = $toInteger(value);
  return value < 0 ? Math.max(length + value, 0) : Math.min(value, length);
}

/** Early engines' typed arrays have no `slice`, or one that returns a view. */
var $sliceCopies = (function (bytes) {
  return !!bytes.slice && bytes.slice(0).buffer !== bytes.buffer;
})(new Uint8Array(1));

/** Node's Buffer is left alone: its `slice` is meant to be a view. */
function $$slice(target) {
  if ($sliceCopies || !$isTyped(target) || target.readUInt8) return target;
  return {
    slice: function (start, end) {
      var view = target.subarray(start || 0, end === undefined ? target.length : end);
      var copy = new target.constructor(view.length);
      copy.set(view);
      return copy;
    }
  };
}

var $$fill = $supply('fill', function (list, value, start, end) {
  end = $position(end, list.length, list.length);
  for (var i = $position(start, list.length, 0); i < end; i++) list[i] = value;
  return list;
});

var $$copyWithin = $supply('copyWithin', function (list, to, start, end) {
  var moved = [].slice.call(list, start, end === undefined ? list.length : end);
  to = $position(to, list.length, 0);
  for (var i = 0; i < moved.length && to + i < list.length; i++) list[to + i] = moved[i];
  return list;
});

var $$includes = $supply('includes', function (list, value, start) {
  for (var i = $position(start, list.length, 0); i < list.length; i++) {
    if (list[i] === value || value !== value && list[i] !== list[i]) return true;
  }
  return false;
}, function (text, part, start) {
  return text.indexOf(part, start) >= 0;
});

function $at(list, index) {
  index = $toInteger(index);
  return list[index < 0 ? list.length + index : index];
}

var $$at = $supply('at', $at, $at);

function $finder(name, backwards, givesIndex) {
  return $supply(name, function (list, test, receiver) {
    for (var length = list.length, n = 0; n < length; n++) {
      var i = backwards ? length - 1 - n : n, value = list[i];
      if (test.call(receiver, value, i, list)) return givesIndex ? i : value;
    }
    return givesIndex ? -1 : undefined;
  });
}

var $$find = $finder('find', false, false);

var $$findIndex = $finder('findIndex', false, true);

var $$findLast = $finder('findLast', true, false);

var $$findLastIndex = $finder('findLastIndex', true, true);

function $flatten(list, depth, flat) {
  list.forEach(function (item) {
    if (depth >= 1 && Array.isArray(item)) $flatten(item, depth - 1, flat);
    else flat.push(item);
  });
  return flat;
}

var $$flat = $supply('flat', function (list, depth) {
  return $flatten(list, depth === undefined ? 1 : depth, []);
});

var $$flatMap = $supply('flatMap', function (list, convert, receiver) {
  return $flatten(list.map(convert, receiver), 1, []);
});

var $$keys = $supply('keys', function (list) {
  return $listIterator(list, function (index) { return index; });
});

var $$values = $supply('values', function (list) {
  return $listValues.call(list);
});

var $$entries = $supply('entries', function (list) {
  return $listIterator(list, function (index) { return [index, list[index]]; });
});

/** V8 before 7.0, like other old engines, reorders equal items. */
var $sortIsStable = (function () {
  for (var list = [], i = 0; i < 32; i++) list.push(i);
  return list.sort(function (a, b) { return a % 2 - b % 2; }).every(function (item, at) { return item === at % 16 * 2 + (at >> 4); });
})();

function $compareNumbers(a, b) {
  return a - b || (a === b ? 1 / a - 1 / b : +(a !== a) - +(b !== b));
}

function $compareTexts(a, b) {
  return String(a) < String(b) ? -1 : +(String(a) > String(b));
}

function $$sort(list) {
  if (!$isList(list) || $sortIsStable && list.sort) return list;
  return {
    sort: function (compare) {
      var order = compare === undefined ? (Array.isArray(list) ? $compareTexts : $compareNumbers) : compare;
      var items = [].map.call(list, function (value, at) { return value === undefined ? value : { value: value, at: at }; });
      items.sort(function (a, b) { return +order(a.value, b.value) || a.at - b.at; });
      for (var i = 0; i < items.length; i++) {
        if (i in items) list[i] = items[i] && items[i].value;
        else delete list[i];
      }
      return list;
    }
  };
}

/** A typed array without `join` prints as any object does. Node's Buffer has its own way. */
function $$toString(target) {
  if (!$isTyped(target) || target.join || target.readUInt8) return target;
  return { toString: function () { return [].join.call(target); } };
}

var $$every = $lend('every', false);

var $$filter = $lend('filter', true);

var $$forEach = $lend('forEach', false);

var $$indexOf = $lend('indexOf', false);

var $$join = $lend('join', false);

var $$lastIndexOf = $lend('lastIndexOf', false);

var $$map = $lend('map', true);

var $$reduce = $lend('reduce', false);

var $$reduceRight = $lend('reduceRight', false);

var $$reverse = $lend('reverse', false);

var $$some = $lend('some', false);

/** An engine's own `from` does not know the runtime's iterators. */
var $Array$from = $globalThis.Symbol && Array.from || function (source, convert, receiver) {
  var list = [];
  function add(value) {
    list.push(convert ? convert.call(receiver, value, list.length) : value);
  }
  if (!$isList(source) && ($iteratorMethod(source) || source.next)) $each(source, add);
  else for (var i = 0, length = $toInteger(source.length); i < length; i++) add(source[i]);
  return list;
};

var $Array$of = Array.of || function () {
  return [].slice.call(arguments);
};

function $Uint8Array$from(source, convert, receiver) {
  return new Uint8Array($Array$from(source, convert, receiver));
}

var $ArrayBuffer$isView = ArrayBuffer.isView || function (value) {
  return $isTyped(value) || value instanceof DataView;
};
