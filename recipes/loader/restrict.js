/* exported restrict */

/**
 * A copy of `api` in which using anything outside the profile throws a TypeError.
 *
 * @param {Object} api
 * @param {string[]} outside names, and `Name.member` for static members and variants
 * @param {function(string): string} explain gives the error's message
 */
function restrict(api, outside, explain) {
  if (!outside.length) return api;
  var refusals = Object.create(null);
  var restricted = {};

  outside.forEach(function (name) {
    var refuse = function () {
      throw new TypeError(explain(name));
    };
    var dot = name.indexOf('.');
    var owner = dot > 0 && refusals['$' + name.slice(0, dot)];
    var member = name.slice(dot + 1);
    if (!owner) {
      refusals['$' + name] = refuse;
      Object.defineProperty(restricted, name, { value: refuse, enumerable: true });
    } else if (!Object.prototype.hasOwnProperty.call(owner, member)) {
      Object.defineProperty(owner, member, { get: refuse });
    }
  });
  Object.keys(api).forEach(function (name) {
    if (!refusals['$' + name]) {
      Object.defineProperty(restricted, name, Object.getOwnPropertyDescriptor(api, name));
    }
  });
  return restricted;
}
