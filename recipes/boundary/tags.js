// `WebAssembly.Tag`, `Exception` and `JSTag`, for an engine that lacks them. Unlike the other parts,
// this one stands outside the adapter's function, since glue makes its tags before it has imports.
/* exported namespace */

var PARAMETERS = 'reach:parameters';
var CONTENTS = 'reach:contents';

function Tag(type) {
  if (!(this instanceof Tag) || !type || !type.parameters) {
    throw new TypeError('use new WebAssembly.Tag({ parameters: [...] })');
  }
  Object.defineProperty(this, PARAMETERS, { value: Array.prototype.slice.call(type.parameters) });
}

function convert(type, value) {
  if (type === 'i32') return value | 0;
  if (type === 'f32') return new Float32Array([value])[0];
  return type === 'f64' ? +value : value;
}

function Exception(tag, payload, options) {
  if (!(this instanceof Exception) || Object(tag) !== tag || tag === jsTag) {
    throw new TypeError('use new WebAssembly.Exception(tag, payload)');
  }
  var types = tag[PARAMETERS], values = Array.prototype.slice.call(payload);
  if (types && types.length !== values.length) throw new TypeError('the tag has ' + types.length + ' parameters');
  values = values.map(function (value, at) { return convert(types && types[at], value); });
  Object.defineProperty(this, CONTENTS, { value: { tag: tag, values: values } });
  Object.defineProperty(this, 'stack', { value: options && options.traceStack ? new Error().stack : undefined });
}

Exception.prototype.is = function (tag) { return this[CONTENTS].tag === tag; };

Exception.prototype.getArg = function (tag, index) {
  var values = this[CONTENTS].values;
  if (!this.is(tag)) throw new TypeError('the exception has another tag');
  if (!(index >= 0 && index < values.length)) throw new RangeError('the tag has no parameter ' + index);
  return values[index | 0];
};

Exception.prototype.toString = function () { return '[object WebAssembly.Exception]'; };

var jsTag = new Tag({ parameters: ['externref'] });

/** The engine's own classes are kept where it has them, so that a page's tags and `instanceof` work. */
function namespace(engine) {
  return Object.create(engine, {
    Tag: { value: engine.Tag || Tag },
    Exception: { value: engine.Tag ? engine.Exception : Exception },
    JSTag: { value: engine.JSTag || jsTag }
  });
}
