/** Duktape, whose arrays are not iterable, has a Reflect that takes no symbols and no receivers. */
var $hostReflect = [][$iteratorKey] && $globalThis.Reflect || Object.create(null);

/** The message is V8's, since packages pass it on in their results. */
function $target(value, caller) {
  if (!$isObject(value)) throw new TypeError(caller + ' called on non-object');
  return value;
}

function $findProperty(object, key) {
  for (; object; object = Object.getPrototypeOf(object)) {
    var property = Object.getOwnPropertyDescriptor(object, key);
    if (property) return property;
  }
}

/** Rust finds an iterator through this, so it must know the arrays that have none of their own. */
var $Reflect$get = $hostReflect.get || function (target, key, receiver) {
  $target(target, 'Reflect.get');
  if (key === $iteratorKey) return $iteratorMethod(target);
  var property = arguments.length > 2 && $findProperty(target, key);
  return property && property.get ? property.get.call(receiver) : target[key];
};

var $Reflect$set = $hostReflect.set || function (target, key, value) {
  var property = key in $target(target, 'Reflect.set') && $findProperty(target, key);
  if (property && !property.writable && !property.set) return false;
  if (!(property && (property.set || $owns(target, key)))) {
    if (!Object.isExtensible(target)) return false;
    // A stand-in for a symbol must stay out of Object.keys and JSON.
    if (typeof key === 'object' && $symbols[key]) $hide(target, key, value);
  }
  target[key] = value;
  return true;
};

var $Reflect$has = $hostReflect.has || function (target, key) {
  return key in $target(target, 'Reflect.has') || key === $iteratorKey && $isList(target);
};

var $Reflect$apply = $hostReflect.apply || function (callee, receiver, list) {
  return Object.apply.call(callee, receiver, Array.prototype.slice.call($target(list, 'CreateListFromArrayLike')));
};

var $Reflect$construct = $hostReflect.construct || function (Class, list, newTarget) {
  var Bound = Object.bind.apply(Class, [null].concat(Array.prototype.slice.call($target(list, 'CreateListFromArrayLike'))));
  return newTarget ? $Object$setPrototypeOf(new Bound(), newTarget.prototype) : new Bound();
};

var $Reflect$ownKeys = $hostReflect.ownKeys || function (target) {
  var names = Object.getOwnPropertyNames($target(target, 'Reflect.ownKeys')).filter(function (key) { return !$symbols[key]; });
  return names.concat($Object$getOwnPropertySymbols(target));
};

var $Reflect$deleteProperty = $hostReflect.deleteProperty || function (target, key) {
  var property = Object.getOwnPropertyDescriptor($target(target, 'Reflect.deleteProperty'), key);
  return !property || property.configurable && delete target[key];
};

var $Reflect$defineProperty = $hostReflect.defineProperty || function (target, key, property) {
  Object.defineProperty({}, key, property);
  $target(target, 'Reflect.defineProperty');
  try {
    return !!Object.defineProperty(target, key, property);
  } catch (error) {
    return false;
  }
};

var $Reflect$getOwnPropertyDescriptor = $hostReflect.getOwnPropertyDescriptor || function (target, key) {
  return Object.getOwnPropertyDescriptor($target(target, 'Reflect.getOwnPropertyDescriptor'), key);
};

var $Reflect$getPrototypeOf = $hostReflect.getPrototypeOf || function (target) {
  return Object.getPrototypeOf($target(target, 'Reflect.getPrototypeOf'));
};

var $Reflect$setPrototypeOf = $hostReflect.setPrototypeOf || function (target, prototype) {
  if (Object.isExtensible($target(target, 'Reflect.setPrototypeOf'))) $Object$setPrototypeOf(target, prototype);
  return Object.getPrototypeOf(target) === prototype;
};

var $Reflect$isExtensible = $hostReflect.isExtensible || function (target) {
  return Object.isExtensible($target(target, 'Reflect.isExtensible'));
};

var $Reflect$preventExtensions = $hostReflect.preventExtensions || function (target) {
  return !!Object.preventExtensions($target(target, 'Reflect.preventExtensions'));
};
