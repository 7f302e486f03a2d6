var $Object$assign = Object.assign || function (target) {
  if (target === undefined || target === null) throw new TypeError('Cannot convert undefined or null to object');
  for (var i = 1; i < arguments.length; i++) {
    var source = Object(arguments[i]), keys = Object.keys(source);
    for (var k = 0; k < keys.length; k++) target[keys[k]] = source[keys[k]];
  }
  return Object(target);
};

/** The enumerable string keys, of a primitive too. */
function $stringKeys(value) {
  var keys = Object.keys(value === undefined || value === null ? value : Object(value));
  return $globalThis.Symbol ? keys : keys.filter(function (key) { return !$symbols[key]; });
}

var $Object$entries = $globalThis.Symbol && Object.entries || function (object) {
  return $stringKeys(object).map(function (key) { return [key, object[key]]; });
};

var $Object$values = $globalThis.Symbol && Object.values || function (object) {
  return $stringKeys(object).map(function (key) { return object[key]; });
};

var $Object$fromEntries = Object.fromEntries || function (pairs) {
  var object = {};
  $each(pairs, function (pair) {
    Object.defineProperty(object, pair[0], { value: pair[1], enumerable: true, writable: true, configurable: true });
  });
  return object;
};

var $Object$getOwnPropertySymbols = $globalThis.Symbol && Object.getOwnPropertySymbols || function (object) {
  return Object.getOwnPropertyNames(Object(object)).map(function (key) { return $symbols[key]; }).filter(Boolean);
};

var $Object$getOwnPropertyDescriptors = Object.getOwnPropertyDescriptors || function (object) {
  return $Object$fromEntries($Reflect$ownKeys(object).map(function (key) {
    return [key, Object.getOwnPropertyDescriptor(object, key)];
  }));
};

var $Object$hasOwn = Object.hasOwn || $owns;

var $Object$is = Object.is || function (a, b) {
  return a === b ? a !== 0 || 1 / a === 1 / b : a !== a && b !== b;
};

var $Object$setPrototypeOf = Object.setPrototypeOf || function (object, prototype) {
  object.__proto__ = prototype;
  return object;
};

/** An error class that takes a `cause` in its second argument, which older engines ignore. */
function $withCause(Kind) {
  if ('cause' in new Kind('', { cause: 0 })) return Kind;
  /** @this {any} */
  function Caused(message, options) {
    var error = new Kind(message);
    if (this instanceof Kind) $Object$setPrototypeOf(error, Object.getPrototypeOf(this));
    return $isObject(options) && 'cause' in options ? $hide(error, 'cause', options.cause) : error;
  }
  Caused.prototype = Kind.prototype;
  return $Object$setPrototypeOf(Caused, Kind);
}
