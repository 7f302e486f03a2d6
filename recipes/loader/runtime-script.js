/* global about, parts, handOver, link */

handOver(function (engine, rung, bareImports, hostRequire, shipped) {
  // A bare module's adapters have one for the shipped rung too, since it may be linked to a derived module.
  var adapter = parts.adapters[about.rungs.indexOf(rung)] || (parts.adapters[0] && parts.adapters[0].original);
  return link(engine, adapter, bareImports, hostRequire, shipped);
});
