(function (engine, imports) {
  return { imports: imports, exports: function (raw) { return raw; } };
});
