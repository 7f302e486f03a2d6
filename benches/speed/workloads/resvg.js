(function () {
  'use strict';

  function render(api, size, shapes) {
    var svg = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 100" width="' + size + '" height="' + size +
      '"><linearGradient id="g"><stop stop-color="teal"/><stop offset="1" stop-color="gold"/></linearGradient>';
    for (var i = 0; i < shapes; i++) {
      svg += '<path d="M' + (i * 37 % 90) + ' ' + (i * 53 % 90) + 'c20.5 -9 31 17 8.25 24s-19 -7 -14 -16z" fill="' +
        (i % 2 ? 'url(#g)' : 'plum') + '" fill-opacity=".7" stroke="navy" stroke-width=".6"/>';
    }
    var renderer = new api.Resvg(svg + '</svg>', {}), image = renderer.render(), pixels = image.pixels;
    image.free();
    renderer.free();
    return pixels;
  }

  workload('small', {}, function (api) { return render(api, 16, 2); });
  workload('render', { timed: true }, function (api) { return render(api, 300, 80); });
})();
