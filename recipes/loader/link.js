/* global parts, root */
/* exported link */

/**
 * Joins the glue, if there is any, to a rung's adapter. The caller instantiates the module with
 * `imports`, and gives its exports to `finish` to get the package's API.
 *
 * @param {Object} engine WebAssembly, or J's stand-in for it
 * @param {any} adapter null for the original module
 * @param {Object|Function|undefined} bareImports
 * @param {Function|undefined} hostRequire
 * @param {string} shipped the address of the folder `shipped/`
 */
function link(engine, adapter, bareImports, hostRequire, shipped) {
  var namespace = adapter && adapter.namespace ? adapter.namespace(engine) : engine;
  var glue = parts.glue && parts.glue(namespace, { global: root, require: hostRequire, shipped: shipped });
  var imports =
    glue ? glue.imports
    : typeof bareImports === 'function' ? bareImports(namespace)
    : bareImports || {};
  var adapted = adapter && adapter(namespace, imports);
  return {
    namespace: namespace,
    imports: adapted ? adapted.imports : imports,
    finish: function (rawExports) {
      var exported = adapted ? adapted.exports(rawExports) : rawExports;
      return glue ? glue.finish(exported) : exported;
    }
  };
}
