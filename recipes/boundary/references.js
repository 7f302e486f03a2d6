// Where the engine has reference types, a reference stands for itself. Compare handles.js.
/* global host, take */
/* exported valueOf, hold, enter, release, abandon */

function valueOf(reference) { return reference; }

function hold(value) { return value; }

function enter() { return 0; }

function release() {}

function abandon() {}

host.putRef = host.put;
host.pullRef = take;
