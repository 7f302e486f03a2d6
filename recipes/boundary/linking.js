// The checks that an engine makes as it links, for a module whose imports come from the page. The
// lowered module cannot make them: its types have changed, and some imports are the adapter's.
/* global adapter, declared, WebAssembly, BigInt */
/* exported checked */

/** On an export: its type in the original module. */
var TYPE = 'reach:type';
/** On a table of functions: whether the module that has it needs it to itself. */
var SEALED = 'reach:sealed';
var CLASSES = { global: 'Global', table: 'Table', memory: 'Memory', tag: 'Tag' };

function isObject(value) { return Object(value) === value; }

function holdsFunctions(type) { return type.kind === 'table' && type.holds === 'funcref'; }

function note(value, key, fact) {
  if (isObject(value) && !(key in value) && Object.isExtensible(value)) Object.defineProperty(value, key, { value: fact });
}

function isEngines(value, type) {
  if (typeof WebAssembly !== 'object' || !WebAssembly) return false;
  // The name of a WebAssembly function is its index.
  if (type.kind === 'function') return /^\d+$/.test(value.name);
  return !!WebAssembly[CLASSES[type.kind]] && value instanceof WebAssembly[CLASSES[type.kind]];
}

/** Only linking tells the type of an engine's own object. Where the type is too new to compile, nothing does. */
function engineAccepts(value, type) {
  try {
    return !!new WebAssembly.Instance(new WebAssembly.Module(new Uint8Array(type.probe)), { '': { '': value } });
  } catch (error) {
    return !(error instanceof WebAssembly.LinkError);
  }
}

function fitsAsValue(value, type) {
  if (type.mutable) return isObject(value) && 'value' in value;
  if (type.holds === 'externref' || (isObject(value) && 'value' in value)) return true;
  if (type.holds === 'funcref') return value === null || typeof value === 'function';
  return typeof value === (type.holds === 'i64' && typeof BigInt === 'function' ? 'bigint' : 'number');
}

function fitsLimits(value, maximum, type) {
  var size = type.kind === 'memory' ? value.buffer.byteLength / 65536 : value.length;
  return size >= type.initial && (type.maximum === undefined || maximum <= type.maximum);
}

function fits(value, type) {
  var known = isObject(value) && value[TYPE];
  if (type.kind === 'global' && !type.mutable && /ref/.test(type.holds) && !(known && known.kind === 'global')) {
    return isObject(value) && isEngines(value, type) ? engineAccepts(value, type) : fitsAsValue(value, type);
  }
  if (known) {
    return known.kind === type.kind && known.holds === type.holds && known.mutable === type.mutable &&
      (type.initial === undefined || fitsLimits(value, known.maximum, type));
  }
  if (isObject(value) && isEngines(value, type)) return engineAccepts(value, type);
  // A profile needs only the functions that it kept, and the engine misses those itself.
  if (type.kind === 'function') return true;
  if (type.kind === 'global') return fitsAsValue(value, type);
  if (!isObject(value)) return false;
  if (type.kind === 'tag') {
    return 'reach:parameters' in value && value['reach:parameters'].join(' ').replace(/anyfunc/g, 'funcref') === type.holds;
  }
  return !!value.grow && 'buffer' in value === (type.kind === 'memory') && fitsLimits(value, value.maximum, type);
}

/** A lowered module may keep references, results or exceptions where only its own functions find them. */
function mayShare(table, sealed) {
  if (SEALED in table) return !table[SEALED] && !sealed;
  for (var i = 0; sealed && i < table.length; i++) if (table.get(i) !== null) return false;
  return true;
}

/** `adapt` is null for the original module, whose engine checks all that is not a stand-in. */
function link(adapt, engine, imports) {
  var tables = [], sealed = !!adapt && declared.sealed;

  function refuse(entry, why) {
    throw new engine.LinkError('import ' + JSON.stringify(entry[0]) + ' ' + JSON.stringify(entry[1]) + ' ' + why);
  }
  function checkSharing(table) {
    if (mayShare(table.value, sealed)) return;
    refuse(table.entry, 'is a table that another module uses: on this engine, references, several results, ' +
      'vectors, exceptions and tail calls cannot pass through a shared table');
  }

  declared.imports.forEach(function (entry) {
    var type = declared.types[entry[2]], holder = imports && imports[entry[0]];
    var value = isObject(holder) ? holder[entry[1]] : undefined;
    var isChecked = adapt || (isObject(value) && value[TYPE]);
    if (isChecked && !fits(value, type)) refuse(entry, 'must be a ' + type.kind + ' of the type that the module declares');
    if (holdsFunctions(type) && isObject(value)) tables.push({ entry: entry, value: value });
  });
  tables.forEach(checkSharing);

  var adapted = adapt && adapt(engine, imports);
  function finish(raw) {
    // Another module may have been linked while this one compiled.
    tables.filter(function (table) { return SEALED in table.value; }).forEach(checkSharing);
    tables.forEach(function (table) { note(table.value, SEALED, sealed); });
    var exported = adapted ? adapted.exports(raw) : raw;
    declared.exports.forEach(function (entry) {
      var type = declared.types[entry[1]];
      note(exported[entry[0]], TYPE, type);
      if (holdsFunctions(type)) note(exported[entry[0]], SEALED, sealed);
    });
    return exported;
  }
  return { imports: adapted ? adapted.imports : imports, exports: finish };
}

function checked(engine, imports) { return link(adapter, engine, imports); }

checked.namespace = adapter.namespace;
checked.original = link.bind(null, null);
