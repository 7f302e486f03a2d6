/** The first Map and Set of some engines cannot be filled from a list, or iterated. */
function $wholeCollection(Collection) {
  try {
    return new Collection([[1, 2]]).entries().next().done === false && Collection;
  } catch (error) {
    return false;
  }
}

/**
 * Gives a class what Map and Set share. Entries form a list in insertion order. A deleted entry
 * keeps its `previous`, which leads an iterator that stands on it back into the list.
 */
function $collection(Collection, members, defaultIterator) {
  function following(entry) {
    while (entry.deleted) entry = entry.previous;
    return entry.next;
  }
  function iterating(pick) {
    return /** @this {any} */ function () {
      var entry = this._table.head;
      return $iterator(function () { return (entry = following(entry)) && [pick(entry)]; });
    };
  }
  var prototype = $hideAll(Collection.prototype, {
    has: function (key) { return !!$findEntry(this._table, key); },
    'delete': function (key) {
      var table = this._table, entry = $findEntry(table, key);
      if (!entry) return false;
      var bucket = $bucket(table, key, false);
      bucket.splice(bucket.indexOf(entry), 1);
      if (!bucket.length) delete table.buckets[$bucketName(key)];
      entry.deleted = true;
      entry.previous.next = entry.next;
      if (entry.next) entry.next.previous = entry.previous;
      else table.last = entry.previous;
      table.size--;
      return true;
    },
    clear: function () {
      while (this._table.size) this['delete'](this._table.head.next.key);
    },
    forEach: function (visit, receiver) {
      for (var entry = this._table.head; (entry = following(entry));) {
        visit.call(receiver, entry.value, entry.key, this);
      }
    },
    keys: iterating(function (entry) { return entry.key; }),
    values: iterating(function (entry) { return entry.value; }),
    entries: iterating(function (entry) { return [entry.key, entry.value]; })
  });
  Object.defineProperty(prototype, 'size', { get: function () { return this._table.size; } });
  $hide($hideAll(prototype, members), $iteratorKey, prototype[defaultIterator]);
  return Collection;
}

function $newTable(collection) {
  var head = {};
  $hide(collection, '_table', { head: head, last: head, size: 0, buckets: Object.create(null) });
}

/** Objects share one bucket: marking them with a number would show in their keys. */
function $bucketName(key) {
  return $isObject(key) ? 'object' : typeof key + ':' + String(key);
}

function $bucket(table, key, creates) {
  var name = $bucketName(key);
  return table.buckets[name] || (creates ? (table.buckets[name] = []) : []);
}

function $findEntry(table, key) {
  for (var bucket = $bucket(table, key, false), i = 0; i < bucket.length; i++) {
    if (bucket[i].key === key || key !== key) return bucket[i];
  }
}

function $putEntry(collection, key, value) {
  var table = collection._table, entry = $findEntry(table, key);
  if (!entry) {
    entry = { key: key === 0 ? 0 : key, previous: table.last };
    table.last = table.last.next = entry;
    table.size++;
    $bucket(table, key, true).push(entry);
  }
  entry.value = value;
  return collection;
}

var $Map = $wholeCollection($globalThis.Map) || $collection(function (pairs) {
  var map = this;
  $newTable(map);
  if (pairs) $each(pairs, function (pair) { $putEntry(map, pair[0], pair[1]); });
}, {
  get: function (key) {
    var entry = $findEntry(this._table, key);
    return entry && entry.value;
  },
  set: function (key, value) { return $putEntry(this, key, value); }
}, 'entries');

var $Set = $wholeCollection($globalThis.Set) || $collection(function (values) {
  var set = this;
  $newTable(set);
  if (values) $each(values, function (value) { $putEntry(set, value, value); });
}, {
  add: function (value) { return $putEntry(this, value, value); }
}, 'values');

/** ES5 has no weak references: these hold their keys. */
var $WeakMap = $globalThis.WeakMap || $Map;

var $WeakSet = $globalThis.WeakSet || $Set;
